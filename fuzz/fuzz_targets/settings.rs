#![no_main]

use dormouse::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::sow("settings"), |bytes: &[u8]| fuzz::settings(bytes));
