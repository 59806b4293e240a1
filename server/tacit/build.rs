//! What the binary needs beyond its sources.

fn main() {
    // The pages of the codes are built in.
    println!("cargo::rerun-if-changed=../../docs/codes");
    // Windows gives the main thread 1 MiB, where other systems give 8.
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|it| it == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
    }
}
