/** Short names for the API's replies. `make lint-web` generates them from the OpenAPI schema. */
declare namespace Api {
  type Schemas = import("../../../build/api.js").components["schemas"];
  type Listing<T> = Omit<Schemas["Listing_Document_"], "items"> & { items: T[] };

  type Block = Schemas["Block"];
  type BlockCell = Schemas["BlockCell"];
  type BlockRow = Schemas["BlockRow"];
  type BlockTable = Schemas["BlockTable"];
  type Changes = Schemas["Changes"];
  type Chunk = Schemas["Chunk"];
  type Citation = Schemas["Citation"];
  type Collection = Schemas["Collection"];
  type Computation = Schemas["Computation"];
  type Conversation = Schemas["Conversation"];
  type Coverage = Schemas["Coverage"];
  type Document = Schemas["Document"];
  type Hit = Schemas["Hit"];
  type Info = Schemas["Info"];
  type ListItem = Schemas["ListItem"];
  type MarkedRun = Schemas["MarkedRun"];
  type Node = Schemas["Node"];
  type Notice = Schemas["Notice"];
  type Place = Schemas["Place"];
  type SearchResult = Schemas["SearchResult"];
  type Selection = Schemas["Selection"];
  type Doubt = Schemas["Doubt"];
  type Skipped = Schemas["Skipped"];
  type Step = Schemas["Step"];
  type Transcript = Schemas["Transcript"];
  type Tree = Schemas["Tree"];
  type Turn = Schemas["Turn"];
  type Version = Schemas["Version"];
}
