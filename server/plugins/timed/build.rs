fn main() {
    let source = "grammars/tfsm/src";
    println!("cargo::rerun-if-changed={source}");
    cc::Build::new()
        .include(source)
        .files(["parser.c", "scanner.c"].map(|file| format!("{source}/{file}")))
        .warnings(false)
        .compile("tfsm");
}
