// Keeps a browser's keys. They go in localStorage, which belongs to one host and port: a cookie would be sent to every
// other port of the machine too, and so to other users' servers.

const same = (a, b) => Boolean(b) && a.owner === b.owner && a.visitor === b.visitor

export default function ({ data, setStateValue }) {
  const address = new URL(location)
  if (address.searchParams.has("key")) {
    // Replaced, so that Back does not bring the key into view again.
    address.searchParams.delete("key")
    history.replaceState(history.state, "", address)
  }
  // The time makes each report a change, which is what Streamlit passes on.
  const report = (keys, remembers) => setStateValue("report", { ...keys, remembers, at: Date.now() })
  try {
    const held = { owner: "", visitor: "", ...JSON.parse(localStorage.getItem(data.name)) }
    if (same(held, data.keep)) return
    // What another tab has stored since the last report is not written over.
    if (same(held, data.reported)) localStorage.setItem(data.name, JSON.stringify(data.keep))
    else report(held, true)
  } catch {
    if (data.remembers) report({}, false)
  }
}
