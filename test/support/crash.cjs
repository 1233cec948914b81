// Preloaded into a server or a command, which then dies at the crash point `CRASH_AT`: `name`, or `name#3` for the third time.
const [point, nth = "1"] = (process.env.CRASH_AT ?? "").split("#");
let passed = 0;

process.on("cairn:crash-point", (name) => {
  if (name === point && ++passed === Number(nth)) process.kill(process.pid, "SIGKILL");
});
