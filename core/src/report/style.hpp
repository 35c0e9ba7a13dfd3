#pragma once

namespace forcelink::report {

inline constexpr const char* style_sheet = R"css(
* { box-sizing: border-box }
:root { --ink: #1c2430; --soft: #5b6676; --rule: #e2e6ec; --wash: #f4f6f9; color-scheme: only light }
body { margin: 0; background: var(--wash); color: var(--ink); overflow-wrap: anywhere;
  font: 15px/1.45 Inter, system-ui, sans-serif; print-color-adjust: exact }
main { max-width: 1180px; margin: auto; padding: 32px clamp(10px, 3vw, 32px) 48px }
header p { margin: 0; color: var(--soft) }
h1 { margin: 2px 0 20px; font-size: clamp(20px, 4vw, 28px); font-weight: 650; letter-spacing: -.015em }
h2 { margin: 32px 0 12px; font-size: 19px; font-weight: 650 }
h3 { margin: 0; font-size: 15px; font-weight: 600 }
sup { font-size: .75em; line-height: 0 }
pre { font: 13px/1.5 ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace }
pre { margin: 10px 0 0; overflow-x: auto; overflow-wrap: normal; tab-size: 4 }

.grid { display: grid; gap: 16px; margin-bottom: 16px;
  grid-template-columns: repeat(auto-fit, minmax(min(100%, 420px), 1fr)) }
.card { min-width: 0; margin: 0; padding: 16px clamp(12px, 2vw, 20px); background: white;
  border: 1px solid var(--rule); border-radius: 10px; break-inside: avoid }
.grid > :last-child:nth-child(odd) { grid-column: 1 / -1 }
main > .card { margin-bottom: 16px }
main > .outcome { border-color: #e5a3a3; background: #fdf1f1; white-space: pre-wrap }
.note { margin: 8px 0 0; font-size: 12.5px; color: var(--soft) }
img { display: block; width: 100%; height: auto; max-height: 560px; margin-top: 12px; object-fit: contain }

figcaption { display: flex; flex-wrap: wrap; gap: 2px 20px; justify-content: space-between; align-items: baseline }
.legend { display: flex; flex-wrap: wrap; gap: 0 14px; font-size: 13px; color: var(--soft) }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 50% }

dl { display: grid; grid-template-columns: max-content 1fr; margin: 10px 0 0 }
dt, dd { margin: 0; padding: 9px 0; border-top: 1px solid var(--rule) }
dt { padding-right: 24px; color: var(--soft) }
.table { margin-top: 6px; overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 7px 20px 7px 0; text-align: left; vertical-align: top }
th { font-size: 13px; font-weight: 500; color: var(--soft) }
td { border-top: 1px solid var(--rule) }
tr > :last-child { padding-right: 0 }
.figures { white-space: nowrap }
.figures tr > :nth-child(n + 3) { text-align: right }

.frame { position: relative; height: 230px; margin: 26px 10px 42px 0; color: var(--soft); white-space: nowrap }
.frame > *, .band span { position: absolute }
.frame > svg { width: 100%; height: 100% }
.band { top: -20px; bottom: 0 }
.band:nth-child(even) { background: #eef2f7 }
.band span { width: 100%; line-height: 20px; font-size: 11px; text-align: center; overflow: hidden;
  text-overflow: ellipsis }
)css";

}  // namespace forcelink::report
