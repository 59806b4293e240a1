fn main() {
    let source = "grammars/tacit_rules/src";
    println!("cargo::rerun-if-changed={source}");
    cc::Build::new()
        .include(source)
        .file(format!("{source}/parser.c"))
        .warnings(false)
        .compile("tacit_rules");
}
