/** Highlights specs. One set of rules serves every format, since Markdown mixes them and labels hold OCL. */

import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

const words = (list: string) => new RegExp(`^(?:${list.trim().split(/\s+/).join("|")})(?![\\w(])`);

const KEYWORDS = words(`
  sequenceDiagram stateDiagram-v2 stateDiagram flowchart participant actor create destroy activate deactivate return
  alt else opt loop break par critical group ref over [hr]?note Note left right end state as start stop fork again split
  repeat while endwhile switch case endswitch if then elseif endif title
  package endpackage import context except inv pre post def body init derive let in and or xor not implies do
  for endfor assert print signal returns throws defer entry exit self result`);

/** In the order tried. */
const RULES: [RegExp, string | null][] = [
  [/^<!--.*?(?:-->|$)/, "comment"],
  [/^(?:@(?:start|end)uml|@pre|```\w*|![a-z]+|<<\w+>>)/, "meta"],
  [/^(?:"[^"]*"|'(?:\\.|[^'\\])*')/, "string"],
  [/^(?:<{1,2}-{1,2}|-{1,2}(?:>{1,2}|\))|\[\*\])/, "operator"],
  [/^\?[A-Za-z_$][\w$]*/, "labelName"],
  [/^(?:\d+(?:\.\d+)?|true|false|null|invalid)\b/, "number"],
  [KEYWORDS, "keyword"],
  [/^[A-Z][\w$]*/, "typeName"],
  [/^[\w$]+(?=\()/, "propertyName"],
  [/^[\w$]+/, null],
];

function token(stream: StringStream, isOcl: boolean): string | null {
  const startsLine = stream.string.slice(0, stream.pos).trim() === "";
  if (startsLine && stream.match(/^(?:'|%%)\s*seqwatch:\s*[\w-]*/)) return "meta";
  if (isOcl ? stream.match(/^(?:--|\/\/).*/) : startsLine && stream.match(/^(?:'|%%).*/)) return "comment";
  if (!isOcl && stream.match(/^<\/?\w[\w:]+(?=[\s>/])(?!>>)/)) return "keyword";
  const rule = RULES.find(([pattern]) => stream.match(pattern));
  if (!rule) stream.next();
  return rule?.[1] ?? null;
}

const STYLE = HighlightStyle.define([
  { tag: tags.keyword, class: "token-keyword" },
  { tag: tags.comment, class: "token-comment" },
  { tag: [tags.string, tags.number], class: "token-value" },
  { tag: [tags.meta, tags.labelName], class: "token-directive" },
  { tag: tags.typeName, class: "token-type" },
  { tag: [tags.propertyName, tags.operator], class: "token-call" },
]);

export function language(name: string): Extension {
  const parser = StreamLanguage.define({
    startState: () => ({ isOcl: /\.ocl$/i.test(name) }),
    token(stream, state) {
      if (stream.sol() && stream.match("```", false)) state.isOcl = stream.string.includes("ocl");
      return token(stream, state.isOcl);
    },
  });
  return [parser, syntaxHighlighting(STYLE)];
}
