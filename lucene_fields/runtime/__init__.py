"""Finding a JDK, starting the JVM, and compiling the plugin into it."""
