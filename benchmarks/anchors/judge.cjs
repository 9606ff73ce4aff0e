// Prints {path: {name: [digest of each definition]}} for a folder's functions, as the TypeScript compiler reads them.
// Usage: NODE_PATH=<a node_modules with typescript> node judge.cjs FOLDER FILE...
const crypto = require("crypto");
const fs = require("fs");
const path = require("path");
const ts = require("typescript");

// A function's tree without its own name, comments, parentheses, or the spelling of its literals.
function shape(node, name) {
  if (node === name || ts.isEmptyStatement(node)) return "";
  if (ts.isParenthesizedExpression(node)) return shape(node.expression, name);
  if (ts.isParenthesizedTypeNode(node)) return shape(node.type, name);
  if (ts.isJsxText(node)) return node.text.split(/\s+/).join("");
  const isKey = node.parent.name === node && (ts.isStringLiteral(node) || ts.isIdentifier(node));
  const parts = [isKey ? "key" : node.kind, node.text, node.operator, node.flags & (ts.NodeFlags.Let | ts.NodeFlags.Const)];
  ts.forEachChild(node, (child) => void parts.push(shape(child, name)));
  return `(${parts.filter((part) => part !== undefined && part !== "").join(" ")})`;
}

const isFunction = (node) => node && (ts.isFunctionExpression(node) || ts.isArrowFunction(node));
const isPlain = (node) => node && (ts.isIdentifier(node) || ts.isPrivateIdentifier(node));

function collect(node, scope, found) {
  const add = (name, definition) => {
    const digest = crypto.createHash("sha1").update(shape(definition, definition.name)).digest("hex");
    const full = scope + name;
    found.set(full, [...(found.get(full) || []), digest]);
  };
  const inside = (holder, name) => ts.forEachChild(holder, (child) => collect(child, `${scope}${name}.`, found));
  if (ts.isConstructorDeclaration(node)) return add("constructor", node);
  if (ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node) || ts.isAccessor(node)) {
    return isPlain(node.name) ? add(node.name.text, node) : undefined;
  }
  if (ts.isClassDeclaration(node) || ts.isModuleDeclaration(node)) {
    return isPlain(node.name) ? inside(node, node.name.text) : undefined;
  }
  if ((ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node) || ts.isPropertyAssignment(node)) && isPlain(node.name)) {
    if (isFunction(node.initializer)) return add(node.name.text, node);
    if (node.initializer && ts.isObjectLiteralExpression(node.initializer)) inside(node.initializer, node.name.text);
    return undefined;
  }
  if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken) {
    const left = node.left.getText();
    return isFunction(node.right) && /^[\w$.]+$/.test(left) ? add(left, node.right) : undefined;
  }
  const holdsDefinitions = [ts.isSourceFile, ts.isModuleBlock, ts.isVariableStatement, ts.isVariableDeclarationList, ts.isExpressionStatement];
  if (holdsDefinitions.some((is) => is(node))) ts.forEachChild(node, (child) => collect(child, scope, found));
  return undefined;
}

const [folder, ...files] = process.argv.slice(2);
const functions = files.map((file) => {
  const found = new Map();
  collect(ts.createSourceFile(file, fs.readFileSync(path.join(folder, file), "utf8"), ts.ScriptTarget.Latest, true), "", found);
  return [file, Object.fromEntries(found)];
});
console.log(JSON.stringify(Object.fromEntries(functions)));
