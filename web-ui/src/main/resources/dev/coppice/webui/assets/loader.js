// Fetches the page at this address with the browser's key, and adds the key to all that the page then asks of Coppice.
// A cookie would need no script, but it would also go to every other server on the host.
(() => {
  "use strict";
  const STORED = "key";
  const HEADER = "Coppice-Key";
  const plainFetch = fetch;
  const storedKey = () => localStorage.getItem(STORED) ?? "";
  let runKey = "";

  // Synchronous, so that the page is parsed as this document, and the browser restores scrolling and forms as usual.
  function load(key) {
    const request = new XMLHttpRequest();
    request.open("GET", location.href, false);
    request.setRequestHeader(HEADER, key);
    request.send();
    return request;
  }

  function showPage() {
    // Signing in hands the key over in the fragment. Any site can link to one, so only a key that works is kept.
    const offered = location.hash.match(/^#key=([\w.]+)$/)?.[1];
    let answer = load(offered ?? storedKey());
    if (offered && answer.status === 401) answer = load(storedKey());
    else if (offered) localStorage.setItem(STORED, offered);
    runKey = answer.getResponseHeader("Coppice-Run-Key") ?? "";
    const address = answer.responseURL + (offered ? "" : location.hash);
    if (address !== location.href) history.replaceState(null, "", address);
    if (answer.getResponseHeader("Content-Type")?.startsWith("text/html")) document.write(answer.responseText);
    else showText(answer.responseText);
  }

  function showText(text) {
    document.write('<meta name="color-scheme" content="light dark"><body><pre></pre>');
    document.querySelector("pre").textContent = text;
  }

  // Pages poll while Coppice is stopped, when another program may have its port. So the lasting key waits to be asked for.
  window.fetch = async (url, options = {}) => {
    const send = (key) => plainFetch(url, { ...options, mode: "same-origin", headers: { ...options.headers, [HEADER]: key } });
    let response = await send(runKey);
    if (response.status === 401 && response.headers.get("WWW-Authenticate")?.includes("Coppice")) {
      response = await send(storedKey());
    }
    runKey = response.headers.get("Coppice-Run-Key") ?? runKey;
    return response;
  };
  // A page reads by itself, perhaps just after Coppice has stopped. Only a person writes.
  document.addEventListener("htmx:configRequest", ({ detail }) => {
    detail.headers[HEADER] = detail.verb === "get" ? runKey : storedKey();
  });

  document.querySelector("noscript").remove();
  try {
    showPage();
  } catch (error) {
    showText(`This page did not load. Allow this site to store data, and check that Coppice runs.\n\n${error.message}`);
  }
})();
