// Written by `famfile install`. It passes OpenCode's events on to famfile.
// OpenCode 1 calls `server`, and OpenCode 2 calls `setup`. Both report through one relay.
import { spawnSync } from "node:child_process";

const ARGUMENTS = ["hook", "opencode"];

/** @typedef {{message?: string, context?: string, block?: string, refusal?: string}} Reply */
/** @typedef {{id: string, parentID: string, title?: string, agent?: string, model?: object, tokens?: object}} ChildInfo */
/** @typedef {{answer?: string, error?: object, interrupted?: boolean}} Ending */

/**
 * Sends famfile the events of the sessions in `directory`, and remembers what must pass from one event to the next.
 * @param {string} directory
 * @param {(message: string) => void} showMessage
 */
function createRelay(directory, showMessage) {
  /**
   * Each session's start context. It stays the same until a compaction, so that the provider's cache still holds.
   * @type {Map<string, string | undefined>}
   */
  const contexts = new Map();
  /**
   * The sessions that were held back, interrupted or ended by an error since the user last spoke.
   * @type {Set<string>}
   */
  const mayStop = new Set();
  /**
   * The parent of each session that is a sub-agent.
   * @type {Map<string, string>}
   */
  const parents = new Map();
  /**
   * The children that a parent's call has named. If one is interrupted, that call reports it.
   * @type {Set<string>}
   */
  const spawned = new Set();
  /**
   * How each child's turn would end if it ended now.
   * @type {Map<string, Ending>}
   */
  const endings = new Map();
  /**
   * What each session's model is yet to be told of its children's receipts.
   * @type {Map<string, string>}
   */
  const notes = new Map();

  /**
   * The call is synchronous, since OpenCode exits without waiting for an event's handler.
   * @type {(event: string, session: string | undefined, data?: object) => Reply}
   */
  const send = (event, session, data) => {
    try {
      const input = JSON.stringify({ hook_event_name: event, session, directory, data, passesCalls: true, isChild: parents.has(session) });
      const options = { input, encoding: "utf8", timeout: 10_000, windowsHide: true };
      const reply = JSON.parse(spawnSync("famfile", ARGUMENTS, options).stdout || "{}");
      if (reply.message) showMessage(reply.message);
      return reply;
    } catch {
      // Whatever is wrong with famfile must not stop OpenCode.
      return {};
    }
  };

  return {
    parents,
    /** @type {(event: string, info: ChildInfo) => void} */
    childChanged(event, { id, parentID, title, agent, model, tokens }) {
      parents.set(id, parentID);
      send(event, parentID, { id, parentID, title, agent, model, tokens });
    },
    /** @type {(session: string, parts: {text: string, synthetic?: boolean}[]) => void} */
    messageReceived(session, parts) {
      if (parts.some((part) => !part.synthetic)) mayStop.delete(session);
      endings.delete(session);
      send("chat.message", session, parts);
    },
    /**
     * Throws, which refuses the call, if its child must not start yet.
     * @type {(session: string, input: object) => void}
     */
    beforeSpawn(session, input) {
      const { refusal } = send("tool.execute.before", session, input);
      if (refusal) throw new Error(refusal);
    },
    /** @type {(session: string, part: object, child?: string) => void} */
    spawnChanged(session, part, child) {
      endings.delete(session);
      const { context } = send("message.part.updated", session, part);
      if (context) notes.set(session, context);
      if (!child) return;
      spawned.add(child);
      if (!parents.has(child)) parents.set(child, session);
    },
    /**
     * Passes on a child's call of any other tool, without its output, for the child's receipt.
     * @type {(session: string, tool: string, callID: string, state: {status: string, input?: object, error?: object, metadata?: {exit?: number}}) => void}
     */
    callEnded(session, tool, callID, { status, input, error, metadata }) {
      if (!parents.has(session)) return;
      endings.delete(session);
      send("message.part.updated", session, { tool, callID, state: { status, input, error, metadata: { exit: metadata?.exit } } });
    },
    /** @type {(session: string, ending: Ending) => void} */
    noteEnding(session, ending) {
      if (parents.has(session)) endings.set(session, ending);
      else if (ending.answer === undefined) mayStop.add(session);
    },
    /**
     * Reports that a session's turn is over. It returns a prompt if the session must go on.
     * @type {(session: string) => string | undefined}
     */
    turnEnded(session) {
      if (parents.has(session)) {
        const ending = endings.get(session);
        endings.delete(session);
        const isReportedByCall = ending?.interrupted && spawned.has(session);
        if (ending && !isReportedByCall) send("child.idle", parents.get(session), { id: session, ...ending });
        return undefined;
      }
      const { block } = send("session.idle", session, { mayStop: mayStop.has(session) });
      if (block) mayStop.add(session);
      return block;
    },
    /**
     * The texts to add to a session's system prompt for its next request.
     * @type {(session: string) => string[]}
     */
    systemTexts(session) {
      if (!contexts.has(session)) contexts.set(session, send("context", session).context);
      const texts = [contexts.get(session), notes.get(session)].filter(Boolean);
      notes.delete(session);
      return texts;
    },
    /** @type {(session: string) => void} */
    compacted(session) {
      contexts.delete(session);
    },
    dispose() {
      for (const [session, context] of contexts) if (context) send("dispose", session);
    },
  };
}

/**
 * The plugin for OpenCode 1.
 * @type {import("@opencode-ai/plugin").Plugin}
 */
export const Famfile = async ({ client, directory }) => {
  const relay = createRelay(directory, (message) => client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {}));
  /**
   * The agent and the model of each session's last prompt. A prompt that names none would leave plan mode.
   * @type {Map<string, {agent?: string, model?: object}>}
   */
  const settings = new Map();

  /** @type {(part: import("@opencode-ai/sdk").Part) => void} */
  const partChanged = (part) => {
    const { sessionID, tool, state } = part;
    if (tool === "task") relay.spawnChanged(sessionID, part, state?.metadata?.sessionId);
    else if (["completed", "error"].includes(state?.status)) relay.callEnded(sessionID, tool, part.callID, state);
    else if (part.type === "text" && part.text && part.time?.end) relay.noteEnding(sessionID, { answer: part.text });
  };

  return {
    event: async ({ event: { type, properties } }) => {
      const { sessionID, part, info, error } = properties ?? {};
      if (type === "message.part.updated") partChanged(part);
      if (type === "session.created" && info.parentID) relay.childChanged(type, info);
      if (type === "session.updated" && info.parentID && !info.time?.archived) {
        relay.parents.set(info.id, info.parentID);
        if (info.tokens?.output) relay.childChanged(type, info);
      }
      if (type === "session.compacted") relay.compacted(sessionID);
      if (type === "session.error") relay.noteEnding(sessionID, error?.name === "MessageAbortedError" ? { interrupted: true } : { error });
      const block = type === "session.idle" && relay.turnEnded(sessionID);
      if (block) {
        const body = { ...settings.get(sessionID), parts: [{ type: "text", text: block, synthetic: true }] };
        await client.session.prompt({ path: { id: sessionID }, body }).catch(() => {});
      }
    },
    "chat.message": async ({ sessionID, agent, model }, { message, parts }) => {
      settings.set(sessionID, { agent: message?.agent ?? agent, model: message?.model ?? model });
      relay.messageReceived(sessionID, parts.filter((part) => part.type === "text"));
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (tool === "task") relay.beforeSpawn(sessionID, args);
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (sessionID) system.push(...relay.systemTexts(sessionID).filter((text) => !system.includes(text)));
    },
    dispose: async () => relay.dispose(),
  };
};

/**
 * The plugin for OpenCode 2. It returns the function that unloads it.
 * @type {import("@opencode/plugin").Plugin.Plugin["setup"]}
 */
async function setup(host) {
  // OpenCode 1 has an early form of this interface too, without these parts. There `Famfile` does the work.
  if (!host.event?.subscribe || !host.tool?.hook) return undefined;
  const { directory } = host.location;
  // A plugin of the server cannot show the user a message.
  const relay = createRelay(directory, () => {});
  /**
   * The sessions of this directory. One server runs those of every project, and not every event says whose it is.
   * @type {Set<string>}
   */
  const sessions = new Set();
  /**
   * The tool calls under way, by session and id. Each event tells only of one step of a call.
   * @type {Map<string, {id: string, name: string, time: {created: number, completed?: number}, state: object}>}
   */
  const calls = new Map();
  /**
   * The messages that wait for their sessions to read them.
   * @type {Map<string, {text: string, synthetic: boolean}>}
   */
  const inbox = new Map();
  /**
   * The model of each child's latest reply, and the texts of that reply so far.
   * @type {Map<string, {model: object, texts: string[]}>}
   */
  const replies = new Map();

  /** @type {(status: string, data: Record<string, any>, at: number) => void} */
  const callChanged = (status, { sessionID, id, content, error, metadata }, at) => {
    const key = `${sessionID} ${id}`;
    const call = calls.get(key);
    if (!call) return;
    Object.assign(call.state, { status, content, error, metadata });
    if (status !== "running") {
      call.time.completed = at;
      calls.delete(key);
    }
    if (call.name === "subagent") relay.spawnChanged(sessionID, call, metadata?.sessionID);
    else if (status !== "running") relay.callEnded(sessionID, call.name, id, call.state);
  };

  /** @type {(session: string, ending?: Ending) => Promise<void>} */
  const turnEnded = async (session, ending) => {
    if (ending) relay.noteEnding(session, ending);
    replies.delete(session);
    const block = relay.turnEnded(session);
    if (block) await host.session.synthetic({ sessionID: session, text: block });
  };

  /** @type {Record<string, (data: Record<string, any>, at: number) => unknown>} */
  const handlers = {
    "session.created": (data) => data.parentID && relay.childChanged("session.created", { ...data, id: data.sessionID }),
    "session.inbox.enqueued": ({ inboxID, item }) => {
      if (item.payload?.text !== undefined) inbox.set(inboxID, { text: item.payload.text, synthetic: item.type !== "user" });
    },
    "session.inbox.cancelled": ({ inboxID }) => inbox.delete(inboxID),
    "session.inbox.delivered": ({ sessionID, inboxID }) => {
      if (inbox.has(inboxID)) relay.messageReceived(sessionID, [inbox.get(inboxID)]);
      inbox.delete(inboxID);
    },
    "session.step.started": ({ sessionID, model }) => relay.parents.has(sessionID) && replies.set(sessionID, { model, texts: [] }),
    "session.text.ended": ({ sessionID, text }) => {
      const reply = replies.get(sessionID);
      if (!reply || !text) return;
      reply.texts.push(text);
      relay.noteEnding(sessionID, { answer: reply.texts.join("\n\n") });
    },
    "session.usage.updated": ({ sessionID, tokens }) => {
      const parentID = relay.parents.get(sessionID);
      if (parentID) relay.childChanged("session.updated", { id: sessionID, parentID, tokens, model: replies.get(sessionID)?.model });
    },
    "session.tool.input.started": ({ sessionID, id, name }, at) => calls.set(`${sessionID} ${id}`, { id, name, time: { created: at }, state: {} }),
    "session.tool.called": ({ sessionID, id, input }) => Object.assign(calls.get(`${sessionID} ${id}`)?.state ?? {}, { input }),
    "session.tool.progress": (data, at) => callChanged("running", data, at),
    "session.tool.success": (data, at) => callChanged("completed", data, at),
    "session.tool.failed": (data, at) => callChanged("error", data, at),
    "session.compaction.ended": ({ sessionID }) => relay.compacted(sessionID),
    "session.execution.succeeded": ({ sessionID }) => turnEnded(sessionID),
    "session.execution.failed": ({ sessionID, error }) => turnEnded(sessionID, { error }),
    // After an interruption for any other reason, such as a restart, OpenCode goes on with the turn.
    "session.execution.interrupted": ({ sessionID, reason }) => reason === "user" && turnEnded(sessionID, { interrupted: true }),
  };

  await host.tool.hook("execute.before", ({ tool, sessionID, input }) => {
    if (tool === "subagent") relay.beforeSpawn(sessionID, input);
  });
  await host.session.hook("context", async ({ sessionID, system }) => {
    // A hook can run ahead of the events, and the plugin can be loaded after a session began. So ask whose session this is.
    const { parentID } = await host.session.get({ sessionID }).catch(() => ({}));
    if (parentID) relay.parents.set(sessionID, parentID);
    system.push(...relay.systemTexts(sessionID).map((text) => ({ type: "text", text })));
  });

  const unloading = new AbortController();
  const listen = async () => {
    for await (const { type, data, location, created } of host.event.subscribe({ signal: unloading.signal })) {
      if (location?.directory === directory) sessions.add(data?.sessionID);
      else if (location) sessions.delete(data?.sessionID);
      try {
        if (sessions.has(data?.sessionID)) await handlers[type]?.(data, created);
      } catch {
        // One event of an unexpected form must not end the listening.
      }
    }
  };
  listen().catch(() => {});
  return () => {
    unloading.abort();
    relay.dispose();
  };
}

export default { id: "famfile", server: Famfile, setup };
