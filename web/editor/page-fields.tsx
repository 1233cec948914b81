import { dump } from "js-yaml";
import { splitPath } from "../../src/model/paths.ts";
import { Field, Form, type Values } from "../ui/index.ts";
import type { EditSession } from "./edit-session.ts";

/** A knowledge project's page must start with a title and a description. This writes them. */
export function PageFields({ session }: { session: EditSession }) {
  async function add({ title = "", description = "" }: Values) {
    const fields = dump({ title: title.trim(), description: description.trim() }, { lineWidth: -1 });
    session.type(`---\n${fields}---\n\n${session.state.text}`);
  }
  const name = splitPath(session.state.path)[1].replace(/\.md$/i, "");
  return (
    <div className="pane-note page-fields">
      <Form submit="Start the page" onSubmit={add}>
        <div className="fields">
          <Field label="Title" name="title" defaultValue={name} required maxLength={1000} />
          <Field
            label="Description"
            name="description"
            placeholder="What it is about, in a sentence"
            required
            maxLength={1000}
          />
        </div>
      </Form>
    </div>
  );
}
