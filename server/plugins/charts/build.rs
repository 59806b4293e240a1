fn main() {
    for grammar in ["hmsc", "mscgen"] {
        let source = format!("grammars/{grammar}/src");
        println!("cargo::rerun-if-changed={source}");
        cc::Build::new()
            .include(&source)
            .file(format!("{source}/parser.c"))
            .warnings(false)
            .compile(grammar);
    }
}
