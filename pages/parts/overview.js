// All the sites on a small canvas, with the fold on show marked. A click chooses the fold of the nearest test site.

export default function ({ data, parentElement, setTriggerValue }) {
  const canvas = parentElement.querySelector("canvas")
  const { width, height, whole, framed, chosen } = data
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio })
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` })
  const pen = canvas.getContext("2d")
  pen.scale(devicePixelRatio, devicePixelRatio)

  const scale = Math.min(width / whole.width, height / whole.height)
  const toPixel = (u, v) => [width / 2 + (u - whole.u) * scale, height / 2 - (v - whole.v) * scale]
  const dots = data.places.map((place, n) => ({ at: toPixel(...place), fold: data.folds[n] }))
  const tested = dots.filter((dot) => dot.fold >= 0)
  const paint = (some, colour, radius) => {
    pen.fillStyle = colour
    pen.beginPath()
    for (const { at } of some) {
      pen.moveTo(...at)
      pen.arc(...at, radius, 0, 2 * Math.PI)
    }
    pen.fill()
  }
  const radius = dots.length > 400 ? 1.1 : 2
  paint(dots.filter((dot) => dot.fold < 0), data.colours.unused, radius)
  paint(tested, `${data.colours.test}55`, radius)
  paint(tested.filter((dot) => chosen === null || dot.fold === chosen), data.colours.test, radius + 0.3)
  if (framed) {
    pen.strokeStyle = getComputedStyle(canvas).getPropertyValue("--st-text-color")
    const corner = toPixel(framed.u - framed.width / 2, framed.v + framed.height / 2)
    pen.strokeRect(...corner, framed.width * scale, framed.height * scale)
  }

  canvas.onclick = ({ offsetX, offsetY }) => {
    const away = ({ at }) => Math.hypot(at[0] - offsetX, at[1] - offsetY)
    if (tested.length) setTriggerValue("picked", tested.reduce((a, b) => (away(b) < away(a) ? b : a)).fold)
  }
}
