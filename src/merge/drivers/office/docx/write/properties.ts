import { settingAttributes, splice } from "../../write-xml.ts";
import { childrenOf, type PropertyChanges, partOf } from "../merge/properties.ts";
import type { Output } from "./output.ts";

/** Makes the other side's changes of properties and settings in the carrier's parts. */
export function writeProperties(changes: PropertyChanges, output: Output): void {
  const { carrier, pkg } = output;
  for (const list of new Set(changes.map((change) => change.list))) {
    const foreign = changes.filter((change) => change.list === list && change.origin !== carrier);
    const [first] = foreign;
    if (!first) continue;
    const part = partOf(list, carrier);
    if (!part) {
      const { pkg: from } = first.origin;
      const relationship = from
        .relationships(list.isOfPackage ? "" : from.main)
        .find(({ type }) => type === list.type);
      if (relationship)
        output.copier(first.origin).relationship(relationship, list.isOfPackage ? "" : pkg.main);
      continue;
    }
    const root = carrier.pkg.xml(part);
    const children = root.children.filter(
      (child) => !foreign.some(({ name }) => name === list.nameOf(child)),
    );
    for (const { name, origin } of foreign) {
      const added = childrenOf(list, origin).get(name);
      if (!added) continue;
      const earlier = list.order?.slice(0, list.order.indexOf(added.name));
      children.splice(
        earlier ? children.findLastIndex((child) => earlier.includes(child.name)) + 1 : children.length,
        0,
        added,
      );
      output.usesNamespacesOf(added);
    }
    // Custom properties are numbered from 2.
    const xml = children.map((child, at) =>
      child.attributes.pid
        ? splice(child, [settingAttributes(child, { pid: String(at + 2) })])
        : child.source,
    );
    output.setContent(part, root, xml.join(""));
  }
}
