//! The `host` object of `web/worker.js`, which describes each function.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = host)]
extern "C" {
    #[wasm_bindgen(catch)]
    pub fn size(path: &str) -> Result<Option<f64>, js_sys::Error>;
    #[wasm_bindgen(catch)]
    pub fn read(path: &str, into: &mut [u8]) -> Result<(), js_sys::Error>;
    pub fn list(folder: &str) -> Vec<String>;
    pub fn absolute(path: &str) -> String;
    #[wasm_bindgen(catch)]
    pub fn write(path: &str, bytes: &[u8]) -> Result<(), js_sys::Error>;

    pub async fn pause();
    pub fn progress(title: &str, share: f32);

    pub fn canvas() -> JsValue;
    pub fn start() -> String;
    #[wasm_bindgen(js_name = nextEvents)]
    pub async fn next_events() -> JsValue;
    pub fn wake(milliseconds: f64);
    pub fn post(message: &str);
    pub fn share(fragment: &str, scene: Option<String>);
    pub fn panicked(report: &str);
}
