#![no_main]

use dormouse::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::sow("imports"), |bytes: &[u8]| fuzz::imports(bytes));
