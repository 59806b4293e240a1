//! The pages of the codes are built into the binary.

fn main() {
    println!("cargo::rerun-if-changed=../../docs/codes");
}
