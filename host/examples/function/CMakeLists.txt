forcelink_add_driver(example_function spring.cu)
add_test(NAME Examples.Function COMMAND example_function)
