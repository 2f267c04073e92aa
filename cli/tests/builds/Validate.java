import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SchemaValidatorsConfig;
import com.networknt.schema.SpecVersion;
import java.io.File;
import java.io.IOException;

/** Prints how many faults SARIF's own schema, which is on the class path, finds in each file. */
public final class Validate {
    private Validate() {}

    public static void main(String[] files) throws IOException {
        JsonSchema schema = JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7).getSchema(
            Validate.class.getResourceAsStream("/schema/sarif-schema-2.1.0.json"),
            SchemaValidatorsConfig.builder().formatAssertionsEnabled(true).build());
        for (String file : files) {
            var faults = schema.validate(new ObjectMapper().readTree(new File(file)));
            faults.forEach(System.err::println);
            System.out.println(file + ": " + faults.size());
        }
    }
}
