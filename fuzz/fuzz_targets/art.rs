#![no_main]

use dormouse::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::sow("art"), |bytes: &[u8]| fuzz::art(bytes));
