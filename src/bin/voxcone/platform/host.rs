//! The `host` object of `web/worker.js`, which describes each function.

use std::path::PathBuf;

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
    #[wasm_bindgen(js_name = isTaken)]
    pub fn is_taken(path: &str) -> bool;

    #[wasm_bindgen(js_name = beginLoad)]
    pub fn begin_load();
    #[wasm_bindgen(js_name = beginAttempt)]
    pub fn begin_attempt();
    #[wasm_bindgen(js_name = endAttempt)]
    pub fn end_attempt() -> bool;
    #[wasm_bindgen(js_name = downloadWanted)]
    pub async fn download_wanted();
    #[wasm_bindgen(js_name = stopDownloads)]
    pub fn stop_downloads();

    #[wasm_bindgen(js_name = firstScene)]
    pub fn first_scene() -> Option<String>;
    #[wasm_bindgen(js_name = namedFile)]
    pub fn named_file(folder: &str, name: &str, found: Option<&str>) -> Option<String>;
    #[wasm_bindgen(js_name = nameOf)]
    pub fn name_of(folder: &str, path: &str) -> Option<String>;
    #[wasm_bindgen(js_name = addressOf)]
    pub fn address_of(path: &str) -> Option<String>;
    #[wasm_bindgen(js_name = completeLoad)]
    pub fn complete_load(offered: Vec<String>, meant: Option<String>) -> bool;
    #[wasm_bindgen(js_name = completeScene)]
    pub fn complete_scene(offered: Vec<String>, meant: Option<String>, sources: Vec<String>) -> bool;

    #[wasm_bindgen(js_name = newLocker)]
    pub fn new_locker() -> String;
    #[wasm_bindgen(js_name = abandonedLockers)]
    pub fn abandoned_lockers() -> Vec<String>;
    pub fn keep(path: &str, bytes: Option<Box<[u8]>>);
    #[wasm_bindgen(js_name = commitLocker)]
    pub fn commit_locker(locker: &str, sources: Vec<String>);
    #[wasm_bindgen(js_name = discardLocker)]
    pub fn discard_locker(locker: &str);
    #[wasm_bindgen(js_name = releaseLocker)]
    pub fn release_locker(locker: &str);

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

pub fn names(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.display().to_string()).collect()
}
