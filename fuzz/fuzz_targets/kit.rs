#![no_main]

use dormouse::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::sow("kit"), |bytes: &[u8]| fuzz::kit(bytes));
