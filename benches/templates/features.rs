macro_rules! echo {
    ([$($option:tt)*] $($head:ident)*) => {
        #[toolspec::tool(
            what = "Repeat the labels.",
            use_when = "a benchmark runs.",
            not_for = "real work.",
            output = "the labels, as text.",
            gotcha = "nothing is stored.",
            $($option)*
        )]
        $($head)*(
            /// The labels to repeat.
            labels: Vec<String>,
        ) -> String {
            labels.join(" ")
        }
    };
}

echo!([] async fn echo);
echo!([] fn echo_plain);
echo!([confirm = "Repeat the labels?"] async fn echo_confirmed);
echo!([task] async fn echo_task);

