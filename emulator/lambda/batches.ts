/** Without a limit, all open requests would be in one batch, and one thread would wait while the other works on it. */
const MAX_BATCH = 8;

/**
 * Returns a function that collects messages, and sends those of one turn of the event loop together. Each message
 * between threads costs a system call and may wake the other thread, however small it is.
 */
export function inBatches<Message>(send: (messages: Message[]) => void): (message: Message) => void {
  const queued: Message[] = [];
  function flush(): void {
    if (queued.length > 0) send(queued.splice(0));
  }
  return (message) => {
    const count = queued.push(message);
    if (count === 1) setImmediate(flush);
    else if (count === MAX_BATCH) flush();
  };
}
