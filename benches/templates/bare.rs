use std::hint::black_box;

fn argument<T: schemars::JsonSchema>() -> T {
    black_box(T::json_schema as fn(&mut schemars::SchemaGenerator) -> schemars::Schema);
    black_box(None).unwrap()
}

fn keep(future: Box<dyn Future<Output = String> + Send>) {
    black_box(future);
}

fn call_each_tool() {
    CALLS
}

#[tokio::main]
async fn main() {
    black_box(call_each_tool as fn());
}
