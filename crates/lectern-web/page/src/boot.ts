// The one script that a page holds as it is. It receives the compressed ones, and starts the editor.
import { fromBase91, gunzipped } from "./bytes";

const arrived = new Map<AssetName, string>();

function packed(name: AssetName): Promise<string> {
  return new Promise((resolve, reject) => {
    const look = () => {
      const text = arrived.get(name);
      if (text !== undefined) resolve(text);
      else if (document.readyState === "complete") reject(new Error(`its ${name} is missing`));
    };
    document.addEventListener("lectern-asset", look);
    document.addEventListener("readystatechange", look);
    look();
  });
}

async function unpacked(name: AssetName, type: string): Promise<Response> {
  return gunzipped(fromBase91(await packed(name)), type);
}

async function load(name: AssetName): Promise<void> {
  const text = await (await unpacked(name, "text/javascript")).text();
  document.head.appendChild(Object.assign(document.createElement("script"), { text })).remove();
}

window.lecternAsset = (name, text) => {
  arrived.set(name, text);
  document.dispatchEvent(new Event("lectern-asset"));
};
window.lecternBoot = {
  head: document.head.innerHTML,
  script: document.currentScript?.textContent ?? "",
  packed,
  unpacked,
  load,
};
load("editor").catch((error: Error) => {
  const textContent = `This page can be read but not run: ${error.message}. Get it again, or use a newer browser.`;
  const notice = Object.assign(document.createElement("pre"), { className: "error", role: "alert", textContent });
  document.querySelector("main")?.prepend(notice);
});
