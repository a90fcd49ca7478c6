// Users' text reaches the page only as text nodes, and the report only in a frame without scripts.
import "./try.js";
import "./analyse.js";
import "./label/workspace.js";
import "./train.js";
