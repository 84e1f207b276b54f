//! Drives a real, headless Chromium through its DevTools protocol, over pipes.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

/// The protocol's pipes are descriptors 3 and 4. Chromium starts as root only without its sandbox.
const LAUNCH: &str = r#"[ "$(id -u)" = 0 ] && set -- --no-sandbox "$@"
exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;

const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync";

/// A browser with one tab.
pub struct Browser {
    process: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    last_id: u64,
    events: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    /// Starts `$CHROMIUM`, or the `chromium` on the path.
    pub fn start() -> Result<Browser> {
        let profile = TempDir::new()?;
        let mut process = Command::new("sh")
            .args(["-c", LAUNCH, "sh"])
            .args(FLAGS.split_whitespace())
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let requests = process.stdin.take().context("no pipe")?;
        let replies = BufReader::new(process.stdout.take().context("no pipe")?);
        let mut browser = Browser {
            process,
            requests,
            replies,
            session: None,
            last_id: 0,
            events: Vec::new(),
            _profile: profile,
        };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}))?;
        let attached = browser
            .call("Target.attachToTarget", json!({"targetId": tab["targetId"], "flatten": true}))?;
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Page", "Runtime", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}))?;
        }
        browser.resize(1400)?;
        Ok(browser)
    }

    /// Sets the width of the window, in pixels.
    pub fn resize(&mut self, width: u32) -> Result<()> {
        let screen =
            json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen).map(drop)
    }

    /// Tells pages that the user prefers a dark colour scheme.
    pub fn prefer_dark(&mut self) -> Result<()> {
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": "dark"}]});
        self.call("Emulation.setEmulatedMedia", features).map(drop)
    }

    fn receive(&mut self) -> Result<Value> {
        let mut message = Vec::new();
        self.replies.read_until(0, &mut message)?;
        ensure!(message.pop() == Some(0), "Chromium ended, or is not installed");
        let message: Value = serde_json::from_slice(&message)?;
        ensure!(
            message["method"] != "Runtime.exceptionThrown",
            "the page threw {}",
            message["params"]
        );
        self.events.extend(message.get("method").map(|_| message.clone()));
        Ok(message)
    }

    fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        let mut request = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        self.requests
            .write_all(format!("{request}\0").as_bytes())
            .context("Chromium ended, or is not installed")?;
        loop {
            let mut reply = self.receive()?;
            match reply.get("error") {
                _ if reply["id"] != self.last_id => {}
                Some(error) => bail!("{method} failed: {error}"),
                None => return Ok(reply["result"].take()),
            }
        }
    }

    /// Loads a page, and checks that it asks for nothing but itself.
    pub fn open(&mut self, page: &Path) -> Result<()> {
        self.load("Page.navigate", json!({"url": format!("file://{}", page.display())}))
    }

    /// Loads the page again from its address, as a link to it would.
    pub fn reload(&mut self) -> Result<()> {
        self.load("Page.reload", json!({}))
    }

    /// Goes back one step inside the page.
    pub fn back(&mut self) -> Result<()> {
        let wait = "addEventListener('popstate', () => done(), { once: true })";
        self.evaluate(&format!("new Promise((done) => {{ {wait}; history.back(); }})")).map(drop)
    }

    fn load(&mut self, method: &str, params: Value) -> Result<()> {
        self.events.clear();
        self.call(method, params)?;
        while !self.events.iter().any(|event| event["method"] == "Page.loadEventFired") {
            self.receive()?;
        }
        let requests =
            self.events.iter().filter(|event| event["method"] == "Network.requestWillBeSent");
        let urls: Vec<_> = requests.map(|event| &event["params"]["request"]["url"]).collect();
        ensure!(urls.len() == 1, "the page asked for {urls:?}");
        Ok(())
    }

    /// The value of a JavaScript expression, once the page has handled what is pending.
    pub fn evaluate(&mut self, expression: &str) -> Result<Value> {
        let expression =
            format!("new Promise((done) => setTimeout(done)).then(() => {expression})");
        let options =
            json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.call("Runtime.evaluate", options)?;
        ensure!(reply.get("exceptionDetails").is_none(), "{expression} threw {}", reply["result"]);
        Ok(reply["result"]["value"].take())
    }

    /// The text of each element that a CSS selector matches.
    pub fn texts(&mut self, selector: &str) -> Result<Vec<String>> {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        Ok(serde_json::from_value(
            self.evaluate(&format!("{all}.map((e) => e.textContent.trim())"))?,
        )?)
    }

    /// Clicks with the mouse on the first element that a selector matches and that holds `text`.
    pub fn click(&mut self, selector: &str, text: &str) -> Result<()> {
        let (selector, text) = (json!(selector), json!(text));
        let point = self.evaluate(&format!(
            "{{ const found = [...document.querySelectorAll({selector})].find((e) => e.textContent.includes({text}));
                found.scrollIntoView({{ block: 'center', inline: 'center' }});
                const box = found.getBoundingClientRect();
                return [box.x + box.width / 2, box.y + box.height / 2]; }}"
        ))?;
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": point[0], "y": point[1], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event)?;
        }
        Ok(())
    }

    /// Presses keys, given as words such as `ArrowDown Enter n`.
    pub fn press(&mut self, keys: &str) -> Result<()> {
        for key in keys.split(' ') {
            let (code, text) = match key {
                "Tab" => (9, ""),
                "Enter" => (13, "\r"),
                "Escape" => (27, ""),
                _ => (0, ""),
            };
            for (kind, text) in [("keyDown", text), ("keyUp", "")] {
                let event =
                    json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code});
                self.call("Input.dispatchKeyEvent", event)?;
            }
        }
        Ok(())
    }

    /// The text of each element that a selector matches and that a user can see whole: none is
    /// cut off, covered or scrolled away.
    pub fn texts_in_sight(&mut self, selector: &str) -> Result<Vec<String>> {
        Ok(serde_json::from_value(self.evaluate(&format!(
            "[...document.querySelectorAll({})].filter((e) => {{
                const boxes = [...e.getClientRects()];
                const isAt = (x, y) => e.contains(document.elementFromPoint(x, y));
                const isWhole = (box) => isAt(box.left + 3, box.top + 3) && isAt(box.right - 3, box.bottom - 3);
                return boxes.length > 0 && boxes.every(isWhole);
            }}).map((e) => e.textContent.trim())",
            json!(selector)
        ))?)?)
    }

    /// Types into the element that has the focus.
    pub fn type_text(&mut self, text: &str) -> Result<()> {
        self.call("Input.insertText", json!({"text": text})).map(drop)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.session = None;
        // It may close the pipe before it replies.
        let _ = self.call("Browser.close", json!({}));
        let _ = self.process.wait();
    }
}
