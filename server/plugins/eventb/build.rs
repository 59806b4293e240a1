fn main() {
    let source = "grammars/scenario/src";
    println!("cargo::rerun-if-changed={source}");
    cc::Build::new()
        .include(source)
        .file(format!("{source}/parser.c"))
        .warnings(false)
        .compile("scenario");
}
