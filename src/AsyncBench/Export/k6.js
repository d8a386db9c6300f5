// Exported by asyncbench. Run it with: k6 run script.js
// To split it over two machines, add --execution-segment-sequence 0,1/2,1 on both,
// with --execution-segment 0:1/2 on one and --execution-segment 1/2:1 on the other.
import http from "k6/http";
import exec from "k6/execution";
import { sleep } from "k6";
import { Counter, Rate, Trend } from "k6/metrics";

// DATA

// As in asyncbench, only 2xx is success, and a failure has no latency unless it timed out.
const successes = new Counter("successes");
const errors = new Rate("errors");
const errorCount = new Counter("error_count");
const latency = new Trend("latency", true);
const TIMED_OUT = 1050;

// Up when a request goes out, and down when it ends. What is left was cut off by the end of its phase.
const unfinished = new Counter("unfinished");

// The phases in which this virtual user has sent its first request.
const begun = new Set();

function env(name) {
  if (__ENV[name] === undefined) {
    throw new Error(`Set the environment variable ${name}.`);
  }
  return __ENV[name];
}

// Waits, but not past the end of the phase. False if that has come.
function wait(phase, seconds) {
  const left = phase.seconds === undefined ? Infinity : phase.seconds - (Date.now() - exec.scenario.startTime) / 1000;
  sleep(Math.max(0, Math.min(seconds, left)));
  return seconds < left;
}

export default function () {
  const phase = phases[exec.scenario.name];
  const isFirst = !begun.has(phase);
  begun.add(phase);

  // Multiples of the golden ratio spread any set of virtual users evenly over the ramp.
  const before = isFirst
    ? (phase.ramp || 0) * ((exec.vu.idInTest * 0.6180339887) % 1)
    : phase.think ? phase.think[0] + Math.random() * (phase.think[1] - phase.think[0]) : 0;
  if (before > 0 && !wait(phase, before)) {
    return;
  }

  unfinished.add(1);
  const reply = http.request(phase.method, phase.url, phase.body, { headers: phase.headers, timeout: phase.timeout });
  const succeeded = reply.status >= 200 && reply.status < 300;
  const timings = reply.timings;
  unfinished.add(-1);
  successes.add(succeeded ? 1 : 0);
  errors.add(!succeeded);
  errorCount.add(succeeded ? 0 : 1);
  if (succeeded || reply.error_code === TIMED_OUT) {
    latency.add(timings.blocked + timings.duration);
  }
}
