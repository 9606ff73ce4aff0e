// Written by `holdfast install`. Delete this line to keep edits of your own.
// OpenCode has no command hooks, so this plugin hands its events to `holdfast hook opencode`.
import { execFile } from "node:child_process"

const COMMAND = ["holdfast", "hook", "opencode"]
const FILE_TOOLS = new Set(["read", "edit", "multiedit", "write", "patch", "apply_patch", "bash"])

export const Holdfast = async ({ directory, client }) => {
  // Resolves to Holdfast's reply, or to an empty one when the program is missing or has nothing to say.
  const send = (name, session, details) =>
    new Promise((resolve) => {
      const child = execFile(COMMAND[0], COMMAND.slice(1), { timeout: 10000 }, (_error, output) => {
        resolve(output?.startsWith("{") && output.endsWith("}\n") ? JSON.parse(output) : {})
      })
      child.stdin?.on("error", () => {})
      child.stdin?.end(JSON.stringify({ hook_event_name: name, session_id: session, cwd: directory, ...details }))
    }).catch(() => ({}))
  const context = async (...event) => (await send(...event)).hookSpecificOutput?.additionalContext

  // The system prompt is rebuilt for each request, so each session's opening is kept here.
  const openings = new Map()
  const open = (session, source) => openings.set(session, context("SessionStart", session, { source }))
  const opening = (session) => (openings.has(session) ? openings : open(session, "startup")).get(session)

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const text = sessionID && (await opening(sessionID))
      if (text) output.system.push(text)
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      await opening(sessionID)
      const typed = parts.findLast((part) => part.type === "text" && !part.synthetic)
      const text = typed && (await context("UserPromptSubmit", sessionID, { prompt: typed.text }))
      if (text) parts.push({ ...typed, id: `${typed.id}h`, text, synthetic: true })
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (tool !== "bash") return
      const reply = await send("PreToolUse", sessionID, { tool_name: tool, tool_input: args })
      const reason = reply.hookSpecificOutput?.permissionDecisionReason
      if (reason) throw new Error(reason) // This refuses the call, and the model reads why.
    },
    "tool.execute.after": async ({ tool, sessionID, args }, output) => {
      if (!FILE_TOOLS.has(tool)) return
      const result = tool === "bash" ? { tool_response: output.output, exit_code: output.metadata?.exit } : {}
      const text = await context("PostToolUse", sessionID, { tool_name: tool, tool_input: args, ...result })
      if (text) output.output += `\n\n${text}`
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.compacted") open(properties.sessionID, "compact")
      if (type !== "session.idle") return
      const { reason } = await send("Stop", properties.sessionID)
      const body = { parts: [{ type: "text", text: reason, synthetic: true }] }
      if (reason) await client.session.prompt({ path: { id: properties.sessionID }, body })
    },
  }
}
