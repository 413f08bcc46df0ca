// The keys for undo and redo, and a guard against double clicks on buttons that delete.

// A text box keeps its own undo. A closed list box is an input too, but holds nothing typed.
function isTyping(target) {
  if (target.isContentEditable || target.tagName === "TEXTAREA") return true
  if (target.tagName !== "INPUT" || ["checkbox", "radio", "file", "range"].includes(target.type)) return false
  return target.role !== "combobox" || target.ariaExpanded === "true"
}

function onKey(event) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || isTyping(event.composedPath()[0])) return
  // On a keyboard with no Latin letters, the key's place counts.
  const letter = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() : event.code.replace("Key", "").toLowerCase()
  const action = { z: event.shiftKey ? "redo" : "undo", y: event.ctrlKey && "redo" }[letter]
  if (!action) return
  event.preventDefault()
  document.querySelector(`.st-key-${action} button`)?.click()
}

// By the second click the page may already show the next thing that the button would delete.
function onClick(event) {
  if (event.detail > 1 && event.target.closest('[class*="st-key-once-"]')) event.stopPropagation()
}

export default function () {
  window.holdoutUndo?.abort()
  const stop = (window.holdoutUndo = new AbortController())
  document.addEventListener("keydown", onKey, { signal: stop.signal, capture: true })
  document.addEventListener("click", onClick, { signal: stop.signal, capture: true })
  return () => stop.abort()
}
