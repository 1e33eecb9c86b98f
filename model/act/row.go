package act

import "agentwall/model/rows"

// Row is a session as the engine knows it.
type Row = rows.Row
