// The user's files, as copies that no later change on the disk can spoil.
import { Failure } from "./server.js";
import { commas, say, settings } from "./words.js";

export async function copyOf(file) {
  try {
    return await new Response(file.stream()).blob();
  } catch {
    throw new Failure(say("unreadable", { name: file.name }));
  }
}

// Resolves to a name and a Blob for each.
export function copiesOf(files) {
  const { upload: most, files: mostFiles } = settings.limits;
  const picture = files.find(({ type }) => /^(image|audio|video)\//.test(type));
  if (picture) throw new Failure(say("not_text", { name: picture.name }));
  if (files.length > mostFiles) throw new Failure(say("many_files", { most: mostFiles }));
  if (files.reduce((sum, { size }) => sum + size, 0) > most) {
    throw new Failure(say("too_large", { name: titleOf(files), most: most >> 20 }));
  }
  return Promise.all(files.map(async (file) => ({ name: file.name, blob: await copyOf(file) })));
}

export const titleOf = (files) => (files.length > 3
  ? say("more_files", { name: files[0].name, n: files.length - 1 })
  : commas(files.map(({ name }) => name)));

export const stemOf = (files) => files[0].name.replace(/(\.labelled)?\.\w+(\.gz)?$/, "") || "bayes";
