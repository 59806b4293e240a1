mod actions;
mod checks;
mod notations;
mod scenarios;

use tacit_engine::Plugin;
use tacit_engine::testing::Fixture;

static PLUGINS: &[&dyn Plugin] = &[&crate::Charts];

const NONE: [&str; 0] = [];
const CHOICE: &str = "chart L { A -> B: x }\nchart R { C -> D: y }\nstart -> L, R\n";

fn project(files: &str) -> Fixture {
    Fixture::new(PLUGINS, files)
}

fn graph(text: &str) -> Fixture {
    project(&format!("//- system.hmsc\n{text}"))
}

fn xu(body: &str) -> Fixture {
    project(&format!("//- chart.xu\nmsc {{ a, b, c, d;\n{body}\n}}"))
}

fn boiler_files() -> String {
    let folder =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../docs/examples/boiler");
    let names = ["boiler.hmsc", "initialise.msc", "register.msc", "analysis.msc", "terminate.msc"];
    names
        .map(|name| format!("//- {name}\n{}", std::fs::read_to_string(folder.join(name)).unwrap()))
        .concat()
}

fn boiler() -> Fixture {
    project(&boiler_files())
}

/// The labels of each implied scenario's witness, and the code of each other finding but
/// implied endings, which most of these systems have too.
fn found(fixture: &mut Fixture) -> Vec<String> {
    let describe = |diagnostic: tacit_engine::Diagnostic| match diagnostic.code {
        "implied-scenario" => {
            let data = diagnostic.data.unwrap().to_value();
            let labels =
                data["witness"].as_array().unwrap().iter().map(|it| it["label"].as_str().unwrap());
            labels.collect::<Vec<_>>().join(" ")
        }
        code => format!("[{code}]"),
    };
    fixture
        .diagnostics()
        .into_iter()
        .filter(|it| it.code != "implied-ending")
        .map(describe)
        .collect()
}
