//! The names of the lints.

/// What `allow(..)` takes. The compiler checks the spelling, and suggests the nearest.
#[expect(non_camel_case_types, reason = "spelt as users write them")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum Lint {
    long_description,
    undocumented_field,
    closed_set,
    missing_unit,
    synonym_arguments,
    pattern_without_example,
    look_alike,
    unknown_tool,
    what_repeats_name,
    long_name,
    argument_name,
    large_schema,
    too_many_tools,
    thin_part,
    large_id,
    unreachable_variant,
}
