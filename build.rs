fn main() {
    // `include_dir!` notices a changed file, but not a new one.
    for embedded in ["config", "kit", "web"] {
        println!("cargo::rerun-if-changed={embedded}");
    }
    // The limits on nesting count on the 8 MiB that a main thread has elsewhere. Windows gives it 1 MiB.
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|toolchain| toolchain == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
    }
}
