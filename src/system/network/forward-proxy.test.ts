import { expect, test } from "vitest";
import { proxyFor } from "./forward-proxy.ts";

test.each([
  ["https://a.test", { HTTPS_PROXY: "http://p.test:1" }, "http://p.test:1"],
  ["https://a.test", { https_proxy: "p.test:1", HTTPS_PROXY: "p.test:2" }, "http://p.test:1"],
  ["https://a.test", { https_proxy: "", HTTPS_PROXY: "https://p.test/" }, "https://p.test"],
  ["https://a.test", { HTTP_PROXY: "p.test:1" }, undefined],
  ["http://a.test", { HTTP_PROXY: "p.test:1", HTTPS_PROXY: "p.test:2" }, "http://p.test:1"],
  ["http://a.test", { http_proxy: "[fd00::1]:1", no_proxy: "b.test", NO_PROXY: "*" }, "http://[fd00::1]:1"],
  ["https://a.test", { ALL_PROXY: "HTTP://P.test:1/" }, "http://p.test:1"],
  ["http://a.test", { all_proxy: "p.test:1", HTTP_PROXY: "p.test:2" }, "http://p.test:2"],
  ["https://a.test", { all_proxy: "socks5h://p.test:1" }, undefined],
  ["http://0.0.0.0:7420", { http_proxy: "p.test" }, undefined],
  ["http://localhost:7420", { http_proxy: "p.test" }, undefined],
  ["http://127.0.0.1:7420", { http_proxy: "p.test" }, undefined],
  ["http://[::1]:7420", { http_proxy: "p.test" }, undefined],
])("%s with %j goes through %s", (url, env, expected) => {
  expect(proxyFor(url, env)?.url.origin).toBe(expected);
});

test.each([
  ["*", ["a.test", "10.0.0.1"], []],
  ["a.test", ["a.test", "b.a.test", "A.TEST.:8"], ["aa.test", "a.test.b"]],
  [".A.test,*.b.test", ["a.test", "x.a.test", "x.b.test"], ["c.test"]],
  [" ,, a.test  b.test ,", ["a.test", "b.test"], ["c.test", "c.test.", "10.0.0.1"]],
  ["a.test:8443,b.test:443", ["a.test:8443", "b.test"], ["a.test", "b.test:1"]],
  ["10.0.0.0/8,192.168.0.1", ["10.9.8.7", "192.168.0.1"], ["11.0.0.1", "192.168.0.11", "[fd00::1]"]],
  ["0.0.1,10.0.0.0/99,10.0.0.0/", [], ["10.0.0.1", "10.0.0.0"]],
  ["fd00::/16,[fe00::1]:8,fc00:0::2", ["[fd00::5]", "[fe00::1]:8", "[fc00::2]"], ["[fe00::1]", "10.0.0.1"]],
])("NO_PROXY=%s covers %j and not %j", (NO_PROXY, covered, others) => {
  const isDirect = (host: string) => !proxyFor(`https://${host}`, { HTTPS_PROXY: "p.test", NO_PROXY });
  expect([...covered, ...others].filter(isDirect)).toEqual(covered);
});

test("a password is decoded, and is in nothing that is shown", () => {
  const proxy = proxyFor("https://a.test", { HTTPS_PROXY: "http://d%5Cme:s%40cr%C3%A9t%@p.test:1" });
  expect(proxy?.headers["proxy-authorization"]).toBe(
    `Basic ${Buffer.from("d\\me:s@crét%").toString("base64")}`,
  );
  expect([proxy?.label, proxy?.url.href]).toEqual([
    "the proxy http://p.test:1 (HTTPS_PROXY)",
    "http://p.test:1/",
  ]);
});

test("a Windows login, and a password with an @, may be written as they are", () => {
  const proxy = proxyFor("https://a.test", { HTTPS_PROXY: "http://CORP\\me:p@ss@p.test:1" });
  expect(atob(proxy.headers["proxy-authorization"].slice("Basic ".length))).toBe("CORP\\me:p@ss");
  expect(proxy.url.host).toBe("p.test:1");
});

test.each(["socks5://p.test", "http://", "me:12/secret@p.test", "me:12#secret@p.test"])(
  "%s is refused",
  (value) => {
    expect(() => proxyFor("https://a.test", { HTTPS_PROXY: value })).toThrow(
      /^HTTPS_PROXY is not the address/,
    );
  },
);
