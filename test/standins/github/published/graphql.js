import { createRequire } from "node:module";
import { isDeepStrictEqual } from "node:util";
import { published } from "./description.js";

const require = createRequire(import.meta.url);
let schema;

/** What is wrong with a query, its variables or its answer, by GitHub's schema. */
export function graphqlFaults({ query, variables = {} }, answer) {
  const graphql = require("graphql");
  schema ??= graphql.buildClientSchema(published("graphql-schema/schema.json"), { assumeValid: true });
  const messages = (errors = []) => errors.map(({ message }) => message);
  let document;
  try {
    document = graphql.parse(String(query));
  } catch (error) {
    return messages([error]);
  }
  const invalid = graphql.validate(schema, document);
  if (invalid.length) return messages(invalid);
  const { errors } = graphql.getVariableValues(
    schema,
    graphql.getOperationAST(document).variableDefinitions,
    variables,
  );
  if (errors || !answer?.data || answer.errors) return messages(errors);

  // An answer of the right shape comes through its own query unchanged.
  const result = graphql.executeSync({
    schema,
    document,
    variableValues: variables,
    rootValue: answer.data,
    fieldResolver: (source, _args, _context, { path }) => source[path.key],
    typeResolver: (value, _context, _info, type) => value.__typename ?? schema.getPossibleTypes(type)[0].name,
  });
  if (result.errors) return messages(result.errors);
  return isDeepStrictEqual(JSON.parse(JSON.stringify(result.data)), answer.data)
    ? []
    : ["the answer does not hold exactly the fields that were asked for"];
}
