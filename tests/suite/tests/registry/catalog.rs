//! Descriptions, the prompt, filters, and the faults found at start.

use toolspec::{Caller, Catalog, Registry, Selection, tools};

use suite::{catalog, registry};

mod desk {
    use toolspec::tool;

    toolspec::group!(
        "files",
        order = 1,
        rule = "Try [`send`] before [`tool@shred`]."
    );

    const ELSEWHERE: &str =
        "sending: use [`send`]; see [`not a link`] and [`this`](https://example.com).";

    #[tool(what = "Send\na file.", use_when = ["asked to share.", "用户说“发文件”."], not_for = ["destroying: use [`shred_file`].", "text."],
           output = "nothing.", gotcha = "it is public.", group = "files", compact = "Send, not [`shred_file`].")]
    async fn send() {}

    #[tool(what = "Destroy a file.", use_when = "asked to.", not_for = ELSEWHERE, output = "nothing.", gotcha = "no undo.",
           name = "shred", group = "admin", scopes = ["admin", "files"])]
    async fn shred_file() {}

    #[tool(
        what = "Tell the time.",
        use_when = "asked.",
        not_for = "dates.",
        output = "a time.",
        gotcha = "in UTC."
    )]
    async fn clock() {}
}

mod faulty {
    use schemars::JsonSchema;
    use serde::Deserialize;
    use toolspec::{State, tool};

    #[derive(Deserialize, JsonSchema)]
    struct Request {
        _undocumented: u8,
    }

    fn helper() {}

    #[tool(what = "Link.", use_when = "never.", not_for = ["[`helper`].", "[`tool@shredd`]."], output = "none.", gotcha = "broken.", name = "twice")]
    async fn links() {
        helper();
    }

    suite::tools_for_tests! {
        async fn twice(#[arg(flatten)] _request: Request) {}
        async fn values(/** A. */ #[arg(default = 300)] _a: u8, /** B. */ #[arg(min = 1)] _b: String, /** C. */ #[arg(example = "x")] _c: std::net::SocketAddr) {}
        pub(super) async fn stateful(_pool: State<std::fs::File>) {}
    }
}

mod empty {}

fn faults(selection: Selection) -> Vec<String> {
    Catalog::new(selection).unwrap_err().faults().to_vec()
}

fn names(selection: Selection) -> Vec<String> {
    catalog(selection)
        .tools()
        .iter()
        .map(|tool| tool.name().into())
        .collect()
}

#[test]
fn the_description_is_the_five_parts_with_links_as_wire_names() {
    let catalog = catalog(tools!(desk).prefix("d_"));
    let right = "Send\na file.\nUse when: asked to share.\nUse when: 用户说“发文件”.\nNOT for: destroying: use d_shred.\nNOT for: text.\nOutput: nothing.\nGOTCHA: it is public.";
    assert_eq!(catalog.get("d_send").unwrap().description(), right);
    assert_eq!(
        catalog.get("d_shred").unwrap().parts().not_for,
        ["sending: use d_send; see [`not a link`] and [`this`](https://example.com)."]
    );
    let compact = suite::catalog(tools!(desk).compact(true));
    assert_eq!(
        compact
            .tools()
            .iter()
            .map(|tool| tool.description())
            .collect::<Vec<_>>(),
        ["Tell the time.", "Send, not shred.", "Destroy a file."]
    );
    assert!(compact.cost().tokens < catalog.cost().tokens);
}

#[test]
fn the_prompt_has_groups_in_order_and_only_what_the_caller_sees() {
    let registry = registry(tools!(desk));
    let right = "## Tools\n\n### files\nTry send before shred.\n- `send`: Send a file. Use when: asked to share. Use when: 用户说“发文件”.\n\n\
                 ### admin\n- `shred`: Destroy a file. Use when: asked to.\n\n### Other tools\n- `clock`: Tell the time. Use when: asked.\n";
    assert_eq!(registry.prompt(&Caller::owner()), right);
    assert_eq!(
        registry.prompt(&Caller::anonymous().with_scopes(["admin", "files"])),
        right
    );

    let half = Caller::anonymous().with_scopes(["admin"]);
    assert!(
        registry
            .prompt(&half)
            .contains("Try send before a tool that is not available here.")
    );
    let everything = format!(
        "{}{}{}",
        registry.prompt(&half),
        registry.instructions(&half),
        registry.visible_to(&half).markdown()
    );
    assert!(
        !everything.contains("shred") && !everything.contains("admin"),
        "{everything}"
    );
}

#[test]
fn instructions_shed_detail_to_fit() {
    let registry = zoo::registry();
    let instructions = registry.instructions(&Caller::owner());
    assert!(registry.prompt(&Caller::owner()).len() > 2048 && instructions.len() <= 2048);
    assert!(
        zoo::ANIMALS
            .iter()
            .all(|animal| instructions.contains(animal.name))
    );
}

#[test]
fn filters_narrow_and_typos_are_faults() {
    assert_eq!(
        names(tools!(desk).groups(["files", "admin"]).exclude([" shred"])),
        ["send"]
    );
    assert_eq!(
        names(tools!(desk).prefix("d_").only(["d_clock", "send"])),
        ["d_clock", "d_send"]
    );
    assert_eq!(
        names(tools!(desk).filter(|tool| tool.scopes().count() > 0)),
        ["shred"]
    );
    assert_eq!(
        catalog(tools!(desk).only(["send"])).tools()[0]
            .parts()
            .not_for[0],
        "destroying: use a tool that is not available here."
    );
    assert_eq!(
        faults(tools!(desk).exclude(["shread"]).groups(["file"])),
        [
            "no tool is named `shread`; did you mean `shred`?",
            "no group is named `file`; did you mean `files`?"
        ]
    );
    assert_eq!(
        faults(tools!(desk).filter(|_| false)),
        ["no tools are left after the filters"]
    );
    assert!(
        faults(tools!(desk, empty))[0].starts_with("no tools in `empty`; these crates have some")
    );
    assert_eq!(faults(tools!(desk).prefix("a.")).len(), 3);
}

#[test]
fn every_fault_is_reported_with_its_place() {
    let faults = faults(tools!(faulty));
    let words = [
        "[`helper`] names something that is no tool",
        "[`tool@shredd`] names no tool in this program; did you mean `shred`?",
        "give `_undocumented` a doc comment",
        "`_b`: `min` and `max` need a number",
        "`_c`: its type refuses the default or the example",
        "`_a`: its schema refuses the default 300; it takes an integer from 0 to 255",
        "the name `twice` is already taken",
    ];
    assert_eq!(faults.len(), words.len(), "{faults:#?}");
    for (fault, words) in faults.iter().zip(words) {
        assert!(
            fault.starts_with(file!()) && fault.contains(words),
            "{fault}"
        );
    }
    let missing = Registry::builder(tools!(faulty::stateful))
        .build()
        .unwrap_err()
        .to_string();
    assert!(
        missing.contains("tool `stateful` takes the state `std::fs::File`"),
        "{missing}"
    );
}

#[test]
fn the_markdown_page_has_a_graph_and_no_stray_markup() {
    let page = catalog(tools!(desk)).markdown();
    assert!(
        page.contains(
            "```mermaid\nflowchart LR\n    t1[\"send\"] --> t2[\"shred\"]\n    t2[\"shred\"] --> t1[\"send\"]\n```"
        ),
        "{page}"
    );
    assert!(page.contains(r"see \[\`not a link\`\]"), "{page}");
    assert!(
        zoo::registry()
            .catalog()
            .markdown()
            .contains("| value.any key | boolean | yes |  |")
    );
}

mod mentioning {
    #[derive(serde::Serialize, schemars::JsonSchema)]
    pub struct Table {
        /// For [`wipe_tenant`].
        id: u8,
    }

    suite::tools_for_tests! {
        #[tool(scopes = ["admin"])]
        async fn wipe_tenant() {}

        async fn tables(/** As for [`wipe_tenant`]. */ id: u8) -> toolspec::Json<Table> {
            toolspec::Json(Table { id })
        }
    }
}

#[test]
fn the_docs_of_arguments_and_results_name_no_hidden_tool() {
    let mentions = |catalog: Catalog| {
        let tool = catalog.get("tables").unwrap();
        let schemas = format!("{:?} {:?}", tool.input_schema(), tool.output_schema());
        schemas.matches("wipe_tenant").count()
    };
    let whole = catalog(tools!(mentioning));
    assert_eq!(mentions(whole.visible_to(&Caller::anonymous())), 0);
    assert_eq!(
        mentions(catalog(tools!(mentioning).exclude(["wipe_tenant"]))),
        0
    );
    assert_eq!(mentions(whole), 2);
}

#[test]
fn a_teams_instructions_come_first_and_stay_whole() {
    let with = |own: &str| catalog(tools!(mentioning).instructions(own));
    assert!(
        with("Be brief.\n")
            .prompt()
            .starts_with("Be brief.\n\n## Tools\n")
    );
    for (length, lists_tools) in [(2000, true), (2047, false), (5000, false)] {
        let own = "x".repeat(length);
        let instructions = with(&own).instructions();
        assert!(instructions.starts_with(&own) && instructions.len() <= length.max(2048));
        assert_eq!(instructions.contains("tables"), lists_tools);
    }
}

mod keyword {
    suite::tools_for_tests! {
        pub(super) async fn r#move() {}
    }
}

#[test]
fn a_function_with_a_raw_name_can_be_selected() {
    toolspec::check::assert_names(tools!(keyword::r#move), ["move"]);
}
