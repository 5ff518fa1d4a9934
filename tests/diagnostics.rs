//! Compile errors. After a change, `TRYBUILD=overwrite cargo test --test diagnostics` rewrites the snapshots.

#[test]
fn mistakes_are_named_at_their_token() {
    let cases = trybuild::TestCases::new();
    // With a case that passes, trybuild builds, which is when generic types are checked.
    cases.pass("../tests/ui/pass/*.rs");
    cases.compile_fail("../tests/ui/fail/*.rs");
}
