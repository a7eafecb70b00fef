module github.com/jitkit/jitkit/bench

go 1.26.0

require (
	github.com/jitkit/jitkit v0.0.0
	github.com/tetratelabs/wazero v1.12.0
)

require (
	github.com/google/pprof v0.0.0-20261207092506-5fc685c84086 // indirect
	github.com/vmihailenco/msgpack/v5 v5.4.1 // indirect
	github.com/vmihailenco/tagparser/v2 v2.0.0 // indirect
	golang.org/x/arch v0.34.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
)

replace github.com/jitkit/jitkit => ../
