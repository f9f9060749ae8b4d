// The style sheet of the HTML report.
#pragma once

#include <string_view>

namespace ordo::report {

inline constexpr std::string_view html_style = R"css(
:root { color-scheme: light dark; --page: #fff; --panel: #f3f5f7; --rule: #c9d1d9; --text: #1f2328; --faint: #59636e;
  --good: #1a7f37; --warning: #9a6700; --bad: #cf222e; --blue: #0969da; --bad-wash: #ffebe9; --wash: #fff8c5; }
@media (prefers-color-scheme: dark) {
  :root { --page: #0d1117; --panel: #161b22; --rule: #3d444d; --text: #e6edf3; --faint: #9198a1;
    --good: #3fb950; --warning: #d29922; --bad: #ff7b72; --blue: #58a6ff; --bad-wash: #3c1618; --wash: #3a2f0b; }
}
body { margin: 24px; background: var(--page); color: var(--text); font: 15px/1.45 system-ui, sans-serif; }
h1 { font-size: 22px; } h2 { font-size: 17px; margin: 24px 0 4px; } h3 { font-size: 15px; margin: 12px 0 6px; }
h1, h2, h3, p { overflow-wrap: anywhere; } p { margin: 4px 0; }
pre, code, svg text, .line-of-code { font: 12px/1.55 ui-monospace, "DejaVu Sans Mono", Menlo, monospace; }
pre { margin: 6px 0; padding: 8px; background: var(--panel); white-space: pre-wrap; overflow-wrap: anywhere; }
.verified, .passed, .right { color: var(--good); } .failed, .error, .too-weak { color: var(--bad); }
.incomplete, .too-strong, .unproven { color: var(--warning); } .faint { color: var(--faint); }
.failure { display: flex; flex-wrap: wrap; gap: 16px; align-items: flex-start; margin: 8px 0; }
.picture { max-width: 100%; overflow-x: auto; }
.beside { flex: 1 1 420px; min-width: 0; position: sticky; top: 8px; max-height: 96vh; overflow: auto; }
.listing { margin-bottom: 10px; border: 1px solid var(--rule); border-radius: 6px; }
.listing > h4 { margin: 0; padding: 4px 10px; background: var(--panel); font-size: 13px; border-radius: 6px 6px 0 0; }
.line-of-code { display: flex; gap: 10px; padding-right: 8px; tab-size: 4; }
.line-of-code > .number { flex: 0 0 5ch; text-align: right; color: var(--faint); user-select: none; }
.line-of-code > code { flex: 1; white-space: pre-wrap; overflow-wrap: anywhere; }
.line-of-code > .events { max-width: 30%; color: var(--faint); user-select: none; }
.line-of-code.marked { background: var(--panel); } .line-of-code.culprit { background: var(--bad-wash); }
.line-of-code:target { background: var(--wash); }
.order { margin: 2px 10px 6px 56px; padding: 2px 10px; border-left: 3px solid; font-size: 14px; }
.order > summary { cursor: pointer; } .order > div { color: var(--text); }
svg text { fill: var(--text); white-space: pre; } svg .faint { fill: var(--faint); } svg .thread { font-weight: bold; }
.column { fill: var(--panel); } .event rect { fill: var(--page); stroke: var(--rule); }
.event.culprit rect { fill: var(--bad-wash); stroke: var(--bad); stroke-width: 2; }
.reads-from { color: var(--good); } .synchronizes { color: var(--blue); } .race { color: var(--bad); }
svg .line { fill: none; stroke: currentColor; stroke-width: 1.5; } svg .head { fill: currentColor; }
.reads-from .line { stroke-dasharray: 5 3; } .race .line { stroke-width: 3; stroke-dasharray: 2 3; }
svg g:hover .line { stroke-width: 4; }
.legend { font-size: 13px; } .legend span { margin-right: 16px; }
.legend span::before { content: ""; display: inline-block; width: 26px; margin: 0 6px 4px 0; border-top: 2px solid; }
.legend .reads-from::before { border-top-style: dashed; } .legend .race::before { border-top: 3px dotted; }
)css";

}  // namespace ordo::report
