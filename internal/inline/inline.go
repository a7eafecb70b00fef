// Package inline lets a function of any size be inlined into its callers: write
// its body as a function literal, and pass that to Call.
//
// Go charges little for calling a parameter, so the function passes for a small
// one. Each caller is then left with a literal that is called once, which Go
// inlines up to ten times the usual size. Where it does not, only speed is lost.
package inline

// Call, Call2 and Call3 return what f does.
func Call[A any](f func() A) A                        { return f() }
func Call2[A, B any](f func() (A, B)) (A, B)          { return f() }
func Call3[A, B, C any](f func() (A, B, C)) (A, B, C) { return f() }
