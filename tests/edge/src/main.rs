//! Takes a wasm file and a folder, and writes the module for Node there.

fn main() {
    let [wasm, folder] = [1, 2].map(|index| std::env::args_os().nth(index).expect("a wasm file and a folder"));
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(wasm).nodejs(true).unwrap().generate(folder).unwrap();
}
