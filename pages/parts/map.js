// Lies over a pydeck chart. It previews each gesture at once and reports it on release; Python owns the
// view and the regions. All positions are on the map's flat sheet, so nothing here knows of projections.

const TOOLS = {
  circle: ["Draw", "Drag to draw a circle, to move one, or to resize it by its edge."],
  outline: ["Draw", "Press and drag round a region. Drag one to move it."],
  pick: ["Pick a site", "Click a site to put a circle on it, or a cross to remove one."],
  area: ["Area of use", "Press and drag round the area where the model will be used."],
  pan: ["Pan", ""],
}
const GRAB_PX = 8
const DOUBLE_CLICK_MS = 500
// An area of use that encloses less than a square of this side is a slip of the hand.
const LEAST_AREA_PX = 40
const maps = new WeakMap()
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1])
const length = (km) => (km < 1 ? `${+(km * 1000).toPrecision(3)} m` : `${+km.toPrecision(3)} km`)
const circle = (centre, radius) =>
  Array.from({ length: 65 }, (_, i) => [
    centre[0] + radius * Math.cos((i * Math.PI) / 32),
    centre[1] + radius * Math.sin((i * Math.PI) / 32),
  ])

// By the shoelace formula.
function enclosed(ring) {
  const cross = ([u, v], [nextU, nextV]) => u * nextV - nextU * v
  return Math.abs(ring.reduce((sum, point, i) => sum + cross(point, ring[(i + 1) % ring.length]), 0)) / 2
}

// A page has 16 WebGL contexts, and a removed map keeps its own until it is told to let go.
const seen = (window.holdoutCanvases ??= new Set())
function freeContexts() {
  document.querySelectorAll(".stDeckGlJsonChart canvas").forEach((canvas) => seen.add(canvas))
  for (const canvas of seen) {
    if (canvas.isConnected) continue
    canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context")?.loseContext()
    seen.delete(canvas)
  }
}
window.holdoutSweep ??= setInterval(freeContexts, 200)

class Overlay {
  constructor(root) {
    this.root = root
    this.canvas = root.querySelector("canvas")
    this.box = root.host.closest('[class*="st-key-map-"]')
    this.pending = []
    this.stop = new AbortController()
    const on = (name, handle) =>
      this.box.addEventListener(name, handle.bind(this), { signal: this.stop.signal, capture: true, passive: false })
    on("pointerdown", this.press)
    on("pointermove", this.drag)
    on("pointerup", this.release)
    on("pointercancel", this.abandon)
    on("wheel", this.wheel)
    on("keydown", this.key)
    for (const button of root.querySelectorAll("[data-zoom]")) {
      const factor = +button.dataset.zoom
      button.onclick = () => (factor ? this.zoom(factor) : this.send({ kind: "fit" }))
    }
    this.sizes = new ResizeObserver(() => this.data && this.draw())
    this.sizes.observe(this.box)
  }

  update(data, report) {
    const tools = data.tools.join()
    if (tools !== this.data?.tools.join()) this.offer(data.tools)
    this.data = data
    this.report = report
    this.pending = this.pending.filter((op) => op.id > data.done)
    // What arrives in mid-gesture, or before the last gesture is answered, is already out of date.
    if (!this.gesture && !this.pending.length && !this.wheeling) {
      this.view = { ...data.view, perPixel: data.perPixel }
      this.shapes = structuredClone(data.shapes)
    }
    this.draw()
  }

  offer(tools) {
    const buttons = tools.map((tool) => {
      const button = Object.assign(document.createElement("button"), { textContent: TOOLS[tool][0] })
      button.onclick = () => {
        this.tool = tool
        buttons.forEach((each) => each.setAttribute("aria-pressed", each === button))
        this.hint(TOOLS[tool][1])
      }
      return button
    })
    this.root.querySelector(".tools").replaceChildren(...(tools.length > 1 ? buttons : []))
    buttons[0].onclick()
  }

  hint(text) {
    this.root.querySelector(".hint").textContent = text
  }

  send(op) {
    this.pending.push({ ...op, id: (this.lastId = Math.max(Date.now(), (this.lastId ?? 0) + 1)) })
    // Every unanswered gesture is sent again, since Streamlit keeps only the latest of two quick values.
    this.report("gestures", [...this.pending])
  }

  sendView() {
    const { perPixel, ...view } = this.view
    this.send({ kind: "view", view })
  }

  // Several maps of one view may stand side by side in the box.
  get panelWidth() {
    return this.box.clientWidth / this.data.panels
  }

  toSheet([x, y]) {
    const { u, v, perPixel } = this.view
    const inPanel = this.data.panels > 1 ? x % this.panelWidth : x
    return [u + (inPanel - this.panelWidth / 2) * perPixel, v - (y - this.box.clientHeight / 2) * perPixel]
  }

  // In the first panel.
  toPixel([u, v]) {
    const { perPixel } = this.view
    return [this.panelWidth / 2 + (u - this.view.u) / perPixel, this.box.clientHeight / 2 - (v - this.view.v) / perPixel]
  }

  pointer(event) {
    const corner = this.box.getBoundingClientRect()
    return [event.clientX - corner.left - this.box.clientLeft, event.clientY - corner.top - this.box.clientTop]
  }

  path(ring) {
    const path = new Path2D()
    ring.forEach((point) => path.lineTo(...this.toPixel(point)))
    path.closePath()
    return path
  }

  cross(shape) {
    return this.toPixel(shape.ring.reduce((a, b) => (a[0] + a[1] > b[0] + b[1] ? a : b)))
  }

  // What a press here would do.
  intent(pixel) {
    if (this.tool === "pan" || this.tool === "area") return { kind: this.tool }
    const pen = this.canvas.getContext("2d")
    const shapes = this.shapes.filter((shape) => shape.name).reverse()
    pen.save()
    pen.resetTransform()
    pen.lineWidth = GRAB_PX * 1.5
    const tests = {
      remove: (shape) => apart(pixel, this.cross(shape)) <= GRAB_PX + 1,
      resize: (shape) => shape.centre && pen.isPointInStroke(this.path(shape.ring), ...pixel),
      move: (shape) => pen.isPointInPath(this.path(shape.ring), ...pixel),
    }
    const kinds = this.tool === "pick" ? ["remove"] : Object.keys(tests)
    const found = kinds.map((kind) => ({ kind, shape: shapes.find(tests[kind]) }))
    pen.restore()
    return found.find(({ shape }) => shape) ?? { kind: this.tool }
  }

  press(event) {
    if (event.composedPath().some((node) => node.tagName === "BUTTON") || event.button === 2) return
    const pixel = this.pointer(event)
    const intent = event.button === 1 || event.shiftKey ? { kind: "pan" } : this.intent(pixel)
    const before = structuredClone({ view: this.view, shape: intent.shape, shapes: this.shapes })
    this.gesture = { ...intent, pixel, before, points: [this.toSheet(pixel)] }
    this.box.setPointerCapture(event.pointerId)
  }

  drag(event) {
    if (!this.data) return
    const pixel = this.pointer(event)
    const gesture = this.gesture
    const cursors = { pan: "grab", move: "move", resize: "nwse-resize", remove: "pointer", pick: "pointer" }
    this.box.style.cursor = cursors[(gesture ?? this.intent(pixel)).kind] ?? "crosshair"
    if (!gesture) return
    // The chart underneath need not look for tooltips while a drag is on.
    event.stopPropagation()
    gesture.moved ||= apart(pixel, gesture.pixel) > 4
    const [start, here] = [gesture.points[0], this.toSheet(pixel)]
    const { shape, before } = gesture
    if (gesture.kind === "pan") {
      this.view.u = before.view.u - (pixel[0] - gesture.pixel[0]) * this.view.perPixel
      this.view.v = before.view.v + (pixel[1] - gesture.pixel[1]) * this.view.perPixel
    } else if (gesture.kind === "move") {
      const shift = ([u, v]) => [u + here[0] - start[0], v + here[1] - start[1]]
      Object.assign(shape, { ring: before.shape.ring.map(shift), centre: shape.centre && shift(before.shape.centre) })
      gesture.points = [start, here]
    } else if (gesture.kind === "resize" || gesture.kind === "circle") {
      const centre = shape?.centre ?? start
      gesture.shape ??= this.shapes[this.shapes.push({ centre }) - 1]
      gesture.shape.ring = circle(centre, apart(centre, here))
      gesture.points = [centre, here]
      gesture.caption = length(apart(centre, here) * this.data.kmPerUnit)
    } else if (gesture.kind === "outline" || gesture.kind === "area") {
      gesture.shape ??= this.shapes[this.shapes.push({ ring: gesture.points, area: gesture.kind === "area" }) - 1]
      gesture.points.push(here)
    }
    this.draw()
  }

  release(event) {
    if (!this.gesture) return
    const { kind, shape, points, moved, pixel } = this.gesture
    const isClick = kind === "pick" || kind === "remove"
    if (isClick === Boolean(moved)) return this.abandon()
    if (isClick && this.repeatsClick(pixel, event.timeStamp)) return this.abandon()
    if (kind === "area" && enclosed(points.map((point) => this.toPixel(point))) < LEAST_AREA_PX ** 2) {
      this.hint("That is too small for an area of use. Drag right round it, or zoom in first.")
      return this.abandon()
    }
    this.hint(TOOLS[this.tool][1])
    this.gesture = null
    if (kind === "remove") this.shapes = this.shapes.filter((each) => each !== shape)
    if (kind === "pan") this.sendView()
    else this.send({ kind, name: shape?.name ?? "", points })
    this.draw()
  }

  // The second half of a double click would act on whatever the first half left under the pointer.
  repeatsClick(pixel, time) {
    const last = this.lastClick
    this.lastClick = { pixel, time }
    return last && time - last.time < DOUBLE_CLICK_MS && apart(pixel, last.pixel) <= GRAB_PX
  }

  abandon() {
    if (!this.gesture) return
    const { view, shapes } = this.gesture.before
    Object.assign(this, { view, shapes, gesture: null })
    this.update(this.data, this.report)
  }

  // A plain scroll is left to the page.
  wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return
    event.preventDefault()
    this.zoom(Math.exp(Math.max(-0.4, Math.min(0.4, event.deltaY / 150))), this.toSheet(this.pointer(event)))
  }

  zoom(factor, [u, v] = [this.view.u, this.view.v]) {
    const old = this.view
    this.view = { u: u + (old.u - u) * factor, v: v + (old.v - v) * factor }
    for (const size of ["width", "height", "perPixel"]) this.view[size] = old[size] * factor
    this.settle()
  }

  key(event) {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key]
    if (!step) return
    event.preventDefault()
    this.view.u += step[0] * 60 * this.view.perPixel
    this.view.v += step[1] * 60 * this.view.perPixel
    this.settle()
  }

  // Several quick steps go as one.
  settle() {
    clearTimeout(this.wheeling)
    this.wheeling = setTimeout(() => ((this.wheeling = null), this.sendView()), 120)
    this.draw()
  }

  // The borders, towns and lines of each panel. Their pixels count from the middle of the view that Python sent.
  drawPanels(pen, [x, y, scale], font) {
    const { borders, lines, towns, view, perPixel } = this.data
    const placed = ([across, up]) => [x + across * scale, y - up * scale]
    const stroke = ({ colour, width, paths }) => {
      Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineJoin: "round" })
      pen.beginPath()
      for (const path of paths) path.forEach((point, i) => (i ? pen.lineTo(...placed(point)) : pen.moveTo(...placed(point))))
      pen.stroke()
    }
    lines.forEach((own, panel) => {
      pen.save()
      pen.translate(panel * this.panelWidth, 0)
      pen.clip(new Path2D(`M0 0h${this.panelWidth}v${this.box.clientHeight}H0z`))
      borders.forEach(stroke)
      Object.assign(pen, { font: `600 ${towns.size}px ${font}`, fillStyle: towns.colour, textAlign: "center", textBaseline: "middle" })
      for (const { text, at: [u, v] } of towns.names) pen.fillText(text, ...placed([(u - view.u) / perPixel, (v - view.v) / perPixel]))
      own.forEach(stroke)
      pen.restore()
    })
  }

  draw() {
    const [width, height, ratio] = [this.box.clientWidth, this.box.clientHeight, window.devicePixelRatio]
    Object.assign(this.canvas, { width: width * ratio, height: height * ratio })
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` })
    const pen = this.canvas.getContext("2d")
    pen.scale(ratio, ratio)

    // The chart shows the view that Python last sent. Until the next comes, it is slid and scaled into place.
    const [x, y] = this.toPixel([this.data.view.u, this.data.view.v])
    const chart = this.box.querySelector(".stDeckGlJsonChart")
    // Scaling would push a row of panels out of their frames, so a row waits for its new zoom.
    const scale = this.data.perPixel / this.view.perPixel
    const waits = this.data.panels > 1 && scale !== 1
    const slide = waits ? "" : `translate(${x - this.panelWidth / 2}px, ${y - height / 2}px) scale(${scale})`
    if (chart) chart.style.transform = slide

    const theme = getComputedStyle(this.canvas)
    const [ink, paper] = ["--st-text-color", "--st-background-color"].map((name) => theme.getPropertyValue(name))
    const write = (text, at, align = "center", weight = 600) => {
      Object.assign(pen, { font: `${weight} 12.5px ${theme.fontFamily}`, textAlign: align, lineWidth: 3, lineJoin: "round" })
      Object.assign(pen, { strokeStyle: paper, fillStyle: ink })
      pen.strokeText(text, ...at)
      pen.fillText(text, ...at)
    }
    const above = (point) => this.toPixel(point).map((value, axis) => value - 6 * axis)

    this.drawPanels(pen, waits ? [this.panelWidth / 2, height / 2, 1] : [x, y, scale], theme.fontFamily)
    pen.fillStyle = paper
    for (let panel = 1; panel < this.data.panels; panel++) {
      pen.fillRect(panel * this.panelWidth - 3, 0, 6, height)
      pen.strokeStyle = "#8a8f9855"
      pen.strokeRect(panel * this.panelWidth - 3, -1, 6, height + 2)
    }

    for (const shape of this.shapes) {
      const colour = this.data.colours[shape.area ? "deployment" : "test"]
      Object.assign(pen, { strokeStyle: colour, fillStyle: `${colour}14`, lineWidth: 2 })
      pen.fill(this.path(shape.ring))
      pen.stroke(this.path(shape.ring))
      if (!shape.name) continue
      const [crossX, crossY] = this.cross(shape)
      pen.fillStyle = colour
      pen.fill(this.path(circle(this.toSheet([crossX, crossY]), GRAB_PX * this.view.perPixel)))
      Object.assign(pen, { strokeStyle: "#fff", lineWidth: 1.6 })
      pen.stroke(new Path2D(`M${crossX - 3} ${crossY - 3}l6 6m0 -6l-6 6`))
      write(shape.name, above(shape.ring.reduce((a, b) => (a[1] > b[1] ? a : b))))
    }
    for (const { text, at } of this.data.names) write(text, above(at))
    if (this.gesture?.caption) write(this.gesture.caption, this.toPixel(this.gesture.shape.centre))

    const kmPerPixel = this.view.perPixel * this.data.kmPerUnit
    const power = 10 ** Math.floor(Math.log10(90 * kmPerPixel))
    const barKm = power * [5, 2, 1].find((step) => step * power <= 90.001 * kmPerPixel)
    // A street map's credit takes the lowest line.
    const foot = this.data.credited ? height - 14 : height
    Object.assign(pen, { strokeStyle: ink, lineWidth: 1.5 })
    pen.stroke(new Path2D(`M10 ${foot - 13}v5h${barKm / kmPerPixel}v-5`))
    write(length(barKm), [14, foot - 13], "left", 400)
    this.data.note.split(" · ").forEach((line, n) => write(line, [width - 8, foot - 8 - 14 * n], "right", 400))
  }
}

export default function ({ data, parentElement, setStateValue }) {
  if (!maps.has(parentElement)) maps.set(parentElement, new Overlay(parentElement))
  const overlay = maps.get(parentElement)
  freeContexts()
  overlay.update(data, setStateValue)
  return () => {
    overlay.stop.abort()
    overlay.sizes.disconnect()
    maps.delete(parentElement)
  }
}
