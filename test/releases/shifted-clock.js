// Moves the clock of a process and its threads: node --import './shifted-clock.js?ms=-1000'
const shiftMs = Number(new URL(import.meta.url).searchParams.get('ms'));
const realNow = Date.now;

Date.now = () => realNow() + shiftMs;
globalThis.Date = new Proxy(Date, {
  construct: (RealDate, args, target) => Reflect.construct(RealDate, args.length > 0 ? args : [Date.now()], target),
});
