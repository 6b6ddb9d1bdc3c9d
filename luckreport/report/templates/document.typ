// The look of a PDF. pdf.py writes a call of one of these functions for each block, and hands them all to `report`.
#let (ink, grey, faint, panel) = ("#1b1f24", "#4d565f", "#d9dde2", "#f3f6f9").map(rgb)
#let tones = (good: rgb("#00664b"), warn: rgb("#7a5200"), bad: rgb("#b3261e"))
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10pt, fill: ink, lang: "en", ligatures: false)
#set par(leading: 0.52em, spacing: 0.8em)
#set page(paper: "a4", margin: (x: 20mm, top: 16mm, bottom: 19mm), footer: context align(center, text(8pt, grey, counter(page).display("1 / 1", both: true))))
#show heading: set text(font: "DejaVu Sans", size: 9.5pt)
#show heading.where(level: 1): set text(size: 11pt)
#show heading: set block(above: 1.3em, below: 0.7em)
#show link: set text(fill: rgb("#005a8f"))
// Captions come with their numbers, since counting them here would have each figure and table laid out twice.
#set figure(gap: 0.5em, numbering: none)
#show figure.caption: it => block(width: 100%, sticky: it.kind == table, align(left, text(8.5pt, it.body)))
#show figure.where(kind: table): set figure.caption(position: top)
#show figure.where(kind: table): set block(breakable: true)
#show figure: set block(spacing: 1.1em)
#show table: set text(8.5pt)
#show table.cell.where(y: 0): set text(weight: "bold")

#let opening(body) = block(text(font: "DejaVu Sans", size: 16pt, weight: "bold", body))
#let byline(body) = block(text(grey, body))
#let toned(tone, body) = text(tones.at(tone), weight: "bold", body)
#let swatch(colour) = box(rect(width: 0.6em, height: 0.6em, fill: rgb(colour))) + h(0.35em)
#let paragraph(body, small: false, leads: false) = block(sticky: leads, par(text(if small { 8.5pt } else { 10pt }, body)))
#let picture(svg, alt) = image(bytes(svg), format: "svg", width: 100%, alt: alt)
#let sheet(widths, labels, header, cells, caption, breakable: false) = block(breakable: breakable, {
  // Rows are kept whole, and the header repeats. That has Typst measure them again, so it is only asked for where it matters.
  set table.cell(breakable: false) if breakable
  let body = table(
    columns: widths.map(width => width * 1fr),
    align: (x, y) => (if x < labels { left } else { right }) + (if y == 0 { bottom } else { top }),
    inset: (x: 3pt, y: 2.8pt),
    stroke: (x, y) => (top: if y == 1 { 0.6pt + grey } else if y > 1 { 0.3pt + faint }),
    table.header(repeat: breakable, ..header),
    ..cells,
    table.hline(stroke: 0.6pt + grey),
  )
  if caption == none { body } else { figure(body, kind: table, caption: caption) }
})
#let finding(title, paragraphs, tone, gauge) = block(
  width: 100%, above: 0.7em, below: 0.7em, inset: (left: 7pt, y: 2pt), breakable: paragraphs.len() > 4,
  stroke: (left: 2.5pt + tones.at(tone, default: grey)),
  {
    show heading: set block(above: 0pt, below: 0.55em)
    set par(spacing: 0.7em)
    let words = heading(level: 2, title) + paragraphs.map(par).join()
    if gauge == none { words } else { grid(columns: (1fr, 160pt), column-gutter: 8pt, align: (top, horizon), words, gauge) }
  },
)
#let over(top, bottom) = math.equation(alt: top + " over " + bottom, math.display(math.frac(text(top), text(bottom))))
#let formula(..terms) = align(center, block(inset: (y: 3pt), terms.pos().join(" ")))
#let listing(code, breakable: false) = block(breakable: breakable, width: 100%, fill: panel, inset: 6pt, text(8pt, raw(code, block: true)))

// Typst reuses a layout only if its words come from the same place in the source, under the same settings. So that reports
// can share theirs, all words come from this one `eval`, and the title is set after them.
#let report(calls, title: "", author: "") = {
  let scope = (
    opening: opening, byline: byline, toned: toned, swatch: swatch, paragraph: paragraph, picture: picture,
    sheet: sheet, finding: finding, over: over, formula: formula, listing: listing,
  )
  eval(calls, mode: "markup", scope: scope)
  set document(title: title, author: author, date: none)
}
