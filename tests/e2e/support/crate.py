"""A small crate, written where a test wants it."""

LIBRARY = """/// ```
/// assert_eq!(shop::total(1), 0);
/// ```
#[inline(never)]
pub fn total(turns: u64) -> u64 {
    let mut value = 0;
    for turn in 0..turns * COST {
        unsafe { std::ptr::write_volatile(&mut value, turn) };
    }
    value
}

const COST: u64 = 1;

#[test]
fn adds() {
    assert!(total(200_000) > 0);
}
"""


def write_crate(folder, files, manifest="", version="0.1.0"):
    package = f'[package]\nname = "shop"\nversion = "{version}"\nedition = "2021"\n'
    for name, text in {"Cargo.toml": package + manifest, "src/lib.rs": LIBRARY, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
