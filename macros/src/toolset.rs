//! `#[toolset]`: registers the `#[tool]` methods of an `impl` block, from outside the block.
//!
//! It takes each `#[tool]` of ours off its method. rmcp's `#[tool_router]` claims every attribute
//! of that name, and so can stand below `#[toolset]` while a server moves over.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{ItemImpl, Meta};

use crate::ast::Owner;
use crate::errors::{error, error_on};
use crate::function::{self, Head};
use crate::parts::PARTS;
use crate::tokens::{is_punct, is_word, regroup, split_at_commas, stream, unwrap_groups};

const MISPLACED: &str = "`#[toolset]` goes on an `impl` block whose methods have `#[tool]`";

/// A method with our `#[tool]`.
struct Method {
    attribute: Meta,
    /// None while its signature is half typed, which the compiler reports.
    head: Option<Head>,
}

/// A `#[..tool(..)]` on a member, which may be ours or rmcp's.
struct ToolAttribute {
    /// The index of its `#` among the member's tokens.
    at: usize,
    meta: Meta,
}

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let tokens = unwrap_groups(item.into_iter().collect());
    let Some((TokenTree::Group(body), header)) = tokens.split_last() else {
        let mistake = error(proc_macro2::Span::call_site(), MISPLACED).into_compile_error();
        return quote!(#(#tokens)* #mistake);
    };
    let (members, methods) = take_tools(body);
    let tables = owner(options, header, &methods)
        .map(|owner| tables(&owner, &methods))
        .unwrap_or_else(syn::Error::into_compile_error);
    let body = regroup(body, members);
    let imports = mark_imports_as_used(&methods);
    quote!(#(#header)* #body #imports #tables)
}

/// The block's members as plain Rust, and the tools among them.
fn take_tools(body: &Group) -> (TokenStream, Vec<Method>) {
    let members = split_members(body.stream());
    let attributes: Vec<_> = members
        .iter()
        .map(|member| tool_attribute(member))
        .collect();
    let ours_has_a_path = attributes
        .iter()
        .flatten()
        .any(|attribute| attribute.meta.path().get_ident().is_none() && !attribute.names_rmcp());
    let mut plain = TokenStream::new();
    let mut methods = Vec::new();
    for (member, attribute) in members.into_iter().zip(attributes) {
        let Some(attribute) = attribute.filter(|found| found.is_ours(ours_has_a_path)) else {
            plain.extend(member);
            continue;
        };
        let function = [&member[..attribute.at], &member[attribute.at + 2..]].concat();
        if !function.iter().any(|token| is_word(token, "fn")) {
            // `#[tool]` stays on it, and says that it goes on a function.
            plain.extend(member);
            continue;
        }
        let head = Head::of(&function);
        plain.extend(function::as_plain_rust(&function, head.as_ref()));
        let attribute = attribute.meta;
        methods.push(Method { attribute, head });
    }
    (plain, methods)
}

impl ToolAttribute {
    fn names_rmcp(&self) -> bool {
        let mut segments = self.meta.path().segments.iter();
        segments.any(|segment| segment.ident == "rmcp" || segment.ident == "rmcp_macros")
    }

    /// A macro cannot see what a bare `#[tool]` was imported from. Where the block also has a
    /// `#[toolspec::tool]`, a bare one without any of the five parts is taken to be rmcp's.
    fn is_ours(&self, ours_has_a_path: bool) -> bool {
        if self.meta.path().get_ident().is_none() {
            return !self.names_rmcp();
        }
        let is_part = |token: TokenTree| PARTS.iter().any(|part| is_word(&token, part.name));
        !ours_has_a_path || options_of(&self.meta).into_iter().any(is_part)
    }
}

fn options_of(attribute: &Meta) -> TokenStream {
    match attribute {
        Meta::List(list) => list.tokens.clone(),
        _ => TokenStream::new(),
    }
}

/// Cuts a block's tokens after each body or `;`. Nothing is parsed, so bodies may be half typed.
fn split_members(body: TokenStream) -> Vec<Vec<TokenTree>> {
    let mut members = Vec::new();
    let mut member = Vec::new();
    let mut tokens = body.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let ends_inner_attribute =
            matches!(member.as_slice(), [hash, bang] if is_punct(hash, '#') && is_punct(bang, '!'));
        // The braces of `Rows<{ N + 1 }>` are no body.
        let is_type_argument = tokens
            .peek()
            .is_some_and(|next| is_punct(next, '>') || is_punct(next, ','));
        let is_last = ends_inner_attribute || ends_item(&token) && !is_type_argument;
        member.push(token);
        if is_last {
            members.push(unwrap_groups(std::mem::take(&mut member)));
        }
    }
    members.push(member);
    members
}

fn ends_item(token: &TokenTree) -> bool {
    let TokenTree::Group(group) = token else {
        return is_punct(token, ';');
    };
    if group.delimiter() == Delimiter::None {
        // A `$body:block` or an `$item:item` of `macro_rules!`.
        let last = group.stream().into_iter().last();
        return last.is_some_and(|last| ends_item(&last));
    }
    group.delimiter() == Delimiter::Brace
}

fn tool_attribute(member: &[TokenTree]) -> Option<ToolAttribute> {
    member.windows(2).enumerate().find_map(|(at, pair)| {
        let meta: Meta = match pair {
            [hash, TokenTree::Group(inside)] if is_punct(hash, '#') => {
                syn::parse2(inside.stream()).ok()?
            }
            _ => return None,
        };
        let is_tool = meta.path().segments.last()?.ident == "tool";
        is_tool.then_some(ToolAttribute { at, meta })
    })
}

fn owner(options: TokenStream, header: &[TokenTree], methods: &[Method]) -> syn::Result<Owner> {
    if !options.is_empty() {
        let message = "`#[toolset]` takes no options; give them to each `#[tool]`";
        return Err(error_on(options, message));
    }
    let header = stream(header);
    let block: ItemImpl =
        syn::parse2(quote!(#header {})).map_err(|fault| error(fault.span(), MISPLACED))?;
    if let Some((path, _)) = &block.trait_ {
        let message = "`#[toolset]` needs the type's own `impl` block, not a trait's";
        return Err(error_on(path, message));
    }
    if !block.generics.params.is_empty() {
        let message = "a toolset cannot be generic; implement it for one concrete type";
        return Err(error_on(&block.generics, message));
    }
    if methods.is_empty() {
        let message = "this toolset has no tools; put `#[tool(..)]` on a method";
        return Err(error_on(&block.self_ty, message));
    }
    let heads = methods.iter().filter_map(|method| method.head.as_ref());
    Ok(Owner {
        ty: block.self_ty.to_token_stream(),
        methods: heads.map(|head| head.signature.ident.clone()).collect(),
    })
}

fn tables(owner: &Owner, methods: &[Method]) -> TokenStream {
    let mut tables = TokenStream::new();
    for Method { attribute, head } in methods {
        let Some(head) = head else {
            continue;
        };
        let place = attribute.path().span();
        let table = function::register(options_of(attribute), place, head, Some(owner));
        let conditions = head.attrs.iter().filter_map(|attr| condition(&attr.meta));
        tables.extend(quote!(#(#[#conditions])* const _: () = { #table };));
    }
    tables
}

/// The part of an attribute that can remove its method: a `cfg`, also inside `cfg_attr`.
fn condition(attribute: &Meta) -> Option<TokenStream> {
    if attribute.path().is_ident("cfg") {
        return Some(attribute.to_token_stream());
    }
    if !attribute.path().is_ident("cfg_attr") {
        return None;
    }
    let entries = split_at_commas(options_of(attribute));
    let (predicate, attributes) = entries.split_first()?;
    let conditions: Vec<_> = attributes
        .iter()
        .filter_map(|inner| condition(&syn::parse2(stream(inner)).ok()?))
        .collect();
    (!conditions.is_empty()).then(|| quote!(cfg_attr(#(#predicate)*, #(#conditions),*)))
}

/// With the attributes gone, the author's `use toolspec::tool` would be reported as unused.
fn mark_imports_as_used(methods: &[Method]) -> TokenStream {
    let mut paths: Vec<&syn::Path> = Vec::new();
    for method in methods {
        let path = method.attribute.path();
        let starts_alike = |known: &&syn::Path| known.segments[0].ident == path.segments[0].ident;
        if !paths.iter().any(starts_alike) {
            paths.push(path);
        }
    }
    quote!(const _: () = { #(#[allow(unused_imports)] use #paths as _;)* };)
}
