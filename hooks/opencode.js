// Passes OpenCode's events to gitsentry. `git sentry uninstall` removes this file.
import { spawn, spawnSync } from "node:child_process"
import { randomUUID } from "node:crypto"

const ORIGIN = "@ORIGIN@"
const LAUNCHER = ["@LAUNCHER@"]

function run(payload, cwd) {
  return new Promise((resolve) => {
    const args = [...LAUNCHER.slice(1), "hook", "opencode", "--from", ORIGIN]
    const child = spawn(LAUNCHER[0], args, { cwd, timeout: 600_000, windowsHide: true })
    const output = []
    const failed = () => {
      const text = "gitsentry could not start, so nothing is guarded. Reinstall it and run: git sentry init"
      resolve({ notice: text, context: text })
    }
    child.on("error", failed)
    child.stdin.on("error", () => {})
    child.stderr.resume()
    child.stdout.on("data", (chunk) => output.push(chunk))
    child.on("close", (code) => {
      if (code !== 0) return failed()
      try {
        resolve(JSON.parse(Buffer.concat(output).toString() || "{}"))
      } catch {
        failed()
      }
    })
    child.stdin.end(JSON.stringify(payload))
  })
}

function isInstalled(cwd) {
  const works = (...args) => spawnSync("git", args, { cwd, windowsHide: true }).status === 0
  return works("config", "alias.sentry") || works("sentry", "--version")
}

export const Gitsentry = async ({ client, directory }) => {
  if (ORIGIN === "shared" && !isInstalled(directory)) return {}
  const started = new Set()
  const parents = new Map()
  let queue = Promise.resolve()

  async function send(event, id, fields = {}) {
    const who = parents.has(id) ? { session_id: parents.get(id), agent_id: id } : { session_id: id }
    const answer = await run({ hook_event_name: event, cwd: directory, ...who, ...fields }, directory)
    if (answer.notice) {
      client.tui.showToast({ body: { message: answer.notice, variant: "warning" } }).catch(() => {})
    }
    if (answer.stop) client.session.abort({ path: { id } }).catch(() => {})
    return answer
  }
  const call = (input, args) => ({ tool_name: input.tool, tool_use_id: input.callID, tool_input: args })

  return {
    "chat.message": async ({ sessionID, model }, { message, parts }) => {
      if (parents.has(sessionID)) return
      const answers = []
      if (!started.has(sessionID)) {
        started.add(sessionID)
        answers.push(await send("session_start", sessionID, { source: "startup", model: model?.modelID }))
      }
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      answers.push(await send("prompt", sessionID, { prompt: typed.map((part) => part.text).join("\n") }))
      for (const { deny, context } of answers) {
        if (deny) throw new Error(deny)
        if (!context) continue
        const id = `prt_${randomUUID().replaceAll("-", "")}`
        parts.push({ id, sessionID, messageID: message.id, type: "text", text: context, synthetic: true })
      }
    },
    "tool.execute.before": async (input, output) => {
      const { deny } = await send("before_tool", input.sessionID, call(input, output.args))
      if (deny) throw new Error(deny)
    },
    "tool.execute.after": async (input, result) => {
      // An MCP tool's result has parts in place of `output`.
      const textOf = (part) => part.text ?? part.resource?.text
      const output = result?.output ?? result?.content?.map(textOf).filter(Boolean).join("\n\n")
      const outcome = { output, failed: Boolean(result?.metadata?.exit || result?.isError) }
      const answer = await send("after_tool", input.sessionID, { ...call(input, input.args), ...outcome })
      if (typeof result?.output === "string") {
        result.output = [answer.output ?? result.output, answer.context].filter(Boolean).join("\n\n")
      } else if (result?.content) {
        const kept = result.content.filter((part) => !(answer.output && textOf(part)))
        const added = [answer.output, answer.context].filter(Boolean)
        result.content = [...kept, ...added.map((text) => ({ type: "text", text }))]
      }
    },
    "experimental.session.compacting": async ({ sessionID }) => {
      await send("before_compact", sessionID)
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) {
        const { id, parentID } = properties.info
        parents.set(id, parents.get(parentID) ?? parentID)
      } else if (type === "message.part.updated" && properties.part.state?.status === "error") {
        const { part } = properties
        const failure = { ...call(part, part.state.input), output: part.state.error }
        queue = queue.then(() => send("tool_error", part.sessionID, failure))
      } else if (type === "session.idle" && started.has(properties.sessionID)) {
        queue = queue.then(() => send("turn_end", properties.sessionID))
      }
    },
    dispose: async () => {
      await queue
      await Promise.all([...started].map((id) => send("session_end", id)))
    },
  }
}
