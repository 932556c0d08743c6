use toolspec::toolset;

struct Desk;

#[toolset]
impl Desk {}

fn main() {}
