//! The fuzz target. `READER` holds the extension of the files that the fuzzer makes up.

#![no_main]

use std::sync::LazyLock;

static EXTENSION: LazyLock<String> =
    LazyLock::new(|| std::env::var("READER").expect("READER names an extension"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tacit_fuzz::read(&EXTENSION, bytes));
