package main

func Example() {
	main()
	// Output: 40 + 2 = 42
}
