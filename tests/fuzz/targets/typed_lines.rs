#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| cuedeck::fuzzing::typed_lines(input));
